"""Builds the chapters into a static website, with Sphinx. Start at build.py."""
