"""The kinds of answer: how each is captured as evidence, read, compared and diagnosed."""
