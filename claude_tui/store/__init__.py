"""What Claude Code writes, as typed values. Only this layer knows its JSON keys."""
