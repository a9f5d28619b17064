"""Brings submissions and students into a course, from an LMS or the exchange."""
