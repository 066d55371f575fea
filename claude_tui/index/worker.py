"""A worker process: it answers lists of jobs until the parent closes the pipe or dies."""

import gc
import os
import pickle
import sys

from claude_tui.index.reader import read

if __name__ == "__main__":
    gc.disable()  # parsed JSON has no cycles
    if sys.platform != "win32":
        os.nice(10)  # the screen comes first
    while True:  # it ends with EOFError
        pickle.dump([read(job) for job in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
        sys.stdout.buffer.flush()
