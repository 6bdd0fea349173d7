"""`textcat hub`: run the course on a JupyterHub."""
