"""Keep the roster, the groups and the due dates."""
