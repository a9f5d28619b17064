"""Takes one submission from its files to a Run: read, repaired, executed and made inert."""
