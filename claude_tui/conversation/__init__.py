"""A transcript as the items that a person reads."""
