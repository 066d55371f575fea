"""An invented store, for `--demo`, the tests and the snapshots."""
