"""The lessons as a website, with their figures and without their solutions."""
