"""The one check that everything passes on its way to students."""
