"""Stands in for shipped.json in a course made by release 0.1, which kept no such record."""

from pathlib import Path

# This holds the `fingerprints` of that release's content, at commit b68ba70.
DEFAULT_RECORD = Path(__file__).with_name("shipped-0.1.json")
