"""Readers and writers of the files that learning management systems exchange."""
