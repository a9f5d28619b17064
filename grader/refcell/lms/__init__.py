"""Reads and writes the files that learning management systems (LMSs) exchange.

Each system is one module that implements `system.System`, and `systems.py` lists them. No other
file names a particular system.
"""
