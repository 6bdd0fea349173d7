"""What a person can do to a course. The desk and the command line only present these.

Each action takes the lock, logs what it changes, backs up the gradebook, and returns what to say.
`who` is for the history; if it is left out, it is the account that runs the action.
"""
