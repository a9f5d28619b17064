"""Runs a student's cells in a fresh, confined process: cells in, messages out.

`execute` gives a `job` to a `launcher`, which starts a `supervisor`. That gets a `kernel`, on Linux
by having the `warm` process fork one, holds it to its `limits` and cleans up. Only the kernel runs
a student's code, in an IPython `shell`, after `confine` has shut it in.
"""
