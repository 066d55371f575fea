"""The SQLite cache, the sync that makes it agree with the files, and the watcher."""
