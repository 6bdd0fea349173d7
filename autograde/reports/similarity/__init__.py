"""Pairs of submissions that are worth a look. It is evidence for a person, and changes no mark."""
