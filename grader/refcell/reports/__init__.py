"""Produces the status, the exports, the class report and the returned feedback."""
