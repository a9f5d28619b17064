"""Holds what refcell says about answers and submissions, in one TOML file per topic."""
