"""One module for each question: a function from a scope to frozen values."""
