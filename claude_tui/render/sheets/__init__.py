"""The page of each question, shown by its tab and printed by its command."""
