"""Where students' code runs: in its own process, given inputs, giving back plain data.

`session`, `launch` and `usage` run in the judge. The other modules run on the students' side, and
import nothing that knows an answer.
"""
