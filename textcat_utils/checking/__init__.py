"""What `check` and the grader share: run an answer on cases, and judge the results.

It knows no answer. Expected results reach it as data, in a `Spec`.
"""
