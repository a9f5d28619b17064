"""Builds notebooks and hand-outs from the content folders."""
