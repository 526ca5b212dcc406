"""A long run under load; see __main__.py."""
