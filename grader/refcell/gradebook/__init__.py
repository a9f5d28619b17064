"""The one store of marks and their history. All SQL is here."""
