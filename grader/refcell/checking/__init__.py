"""Decides a verdict from an answer's evidence, the key and the learner's earlier answers."""
