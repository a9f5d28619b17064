"""Tests that an assignment can be marked fairly, and builds the copy that students are given."""
