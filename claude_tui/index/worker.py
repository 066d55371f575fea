"""A worker process: it runs tasks until the parent closes the pipe or dies."""

import gc
import os
import pickle
import sys

if __name__ == "__main__":
    gc.disable()  # parsed JSON has no cycles
    if sys.platform != "win32":
        os.nice(10)  # the screen comes first
    while True:  # it ends with EOFError
        run, task = pickle.load(sys.stdin.buffer)
        pickle.dump(run(task), sys.stdout.buffer)
        sys.stdout.buffer.flush()
