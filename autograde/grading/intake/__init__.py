"""From the files that a student handed in to one notebook, rebuilt on the master."""
