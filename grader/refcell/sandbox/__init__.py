"""Runs a student's cells in a fresh, confined process, and returns their output as messages.

Start reading at `execute`. It describes the cells to run as a `job`, which the `launcher` passes to
the `supervisor` process. The supervisor starts a `kernel`, holds it to its `limits` and cleans up
after it. On Linux, kernels are forked from the `warm` process, which has the libraries loaded.

Only the kernel runs a student's code, in an IPython `shell`, after `confine` has restricted it.
Some system calls, such as `chmod`, are safe only on the kernel's own files. The `broker`, which
runs in the supervisor, checks each of those.
"""
