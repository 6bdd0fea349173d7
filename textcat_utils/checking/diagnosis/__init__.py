"""Say what is wrong with an answer, in layers that each speak only from evidence.

docs/exercises.md describes them. Only `search` runs the student's code.
"""
