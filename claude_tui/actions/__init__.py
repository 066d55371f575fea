"""The only code that changes the store or the archive, or starts `claude`."""
