"""Receive students' work, and keep every attempt."""
