"""Reference answers, a module per topic.

They call SciPy and scikit-learn wherever those have the function, so that they are independent of
the from-scratch answers in the masters.
"""
