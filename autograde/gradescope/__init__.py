"""Gradescope: `bundle` writes an autograder, and the other modules run inside it."""
