"""Work in from a learning management system, and marks out."""
