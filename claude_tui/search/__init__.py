"""Text search and the secrets audit. Both scan the files and keep nothing."""
