"""Adapters to the systems that a class uses: nbgrader, an LMS, JupyterHub, students' laptops."""
