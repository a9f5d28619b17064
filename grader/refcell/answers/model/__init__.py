"""A fitted statsmodels model as an answer."""
