"""Runs a student's cells in a fresh, confined process: cells in, messages out.

`execute` gives a `job` to a `launcher`, which passes it to the `supervisor`. That gets a `kernel`,
on Linux by having the `warm` process fork one, holds it to its `limits` and cleans up. Only the
kernel runs a student's code, in an IPython `shell`, after `confine` has shut it in. The
supervisor's `broker` answers the few system calls that are safe only on the kernel's own files.
"""
