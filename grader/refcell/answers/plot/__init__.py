"""A matplotlib plot as an answer."""
