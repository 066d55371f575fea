"""A terminal browser for the history that Claude Code keeps."""
