"""Record what the grader and the markers find, and settle each mark."""
