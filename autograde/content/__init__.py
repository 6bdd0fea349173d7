"""The shipped lessons' exercises and references. The catalogue loads them, as it loads any."""
