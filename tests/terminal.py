"""A real pseudo-terminal with a program in it, and the screen that its output draws."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

import pyte


class Terminal:
    def __init__(self, command, size=(160, 48), env=None, cwd=None):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.modes = termios.tcgetattr(slave)
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self.output, self._undrawn = b"", []
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env=dict(env or os.environ) | {"TERM": "xterm-256color", "COLORTERM": "truecolor"},
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def hang_up(self):
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), self._master)

    def send(self, keys):
        os.write(self._master, keys.encode())
        return time.perf_counter()

    def read(self, seconds):
        """What arrives within that time, if anything does."""
        try:
            is_ready = select.select([self._master], [], [], seconds)[0]
            data = os.read(self._master, 1 << 20) if is_ready else b""
        except OSError:  # the program has closed its end
            data = b""
        self.output += data
        self._undrawn.append(data)
        return data

    def quiet(self, seconds=0.15):
        """Waits for a pause in the output. Gives the time of the last of it."""
        last = time.perf_counter()
        while self.read(seconds):
            last = time.perf_counter()
        return last

    def writes(self, words, seconds=30):
        """The time at which the program next writes these words or this pattern, in one style."""
        pattern = words if isinstance(words, re.Pattern) else re.compile(re.escape(words.encode()))
        seen, deadline = b"", time.perf_counter() + seconds
        while not pattern.search(seen):
            assert time.perf_counter() < deadline, f"no '{words}' in\n{self.text}"
            seen = seen[-200:] + self.read(0.05)
        return time.perf_counter()

    @property
    def text(self):
        self._stream.feed(b"".join(self._undrawn))
        self._undrawn.clear()
        return "\n".join(self._screen.display)

    def sees(self, words, seconds=30):
        deadline = time.perf_counter() + seconds
        while words not in self.text:
            assert time.perf_counter() < deadline, f"no '{words}' in\n{self.text}"
            self.read(0.05)

    def find(self, words):
        """(column, row) as the mouse reports them."""
        return next(
            (x.index(words) + 1, y) for y, x in enumerate(self.text.split("\n"), 1) if words in x
        )

    def ends(self, seconds=30):
        deadline = time.perf_counter() + seconds
        while self.process.poll() is None:
            assert time.perf_counter() < deadline, self.text
            self.read(0.005)
        self.quiet(0.01)
        return self.process.returncode

    @property
    def is_restored(self):
        left_the_screen = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        return left_the_screen and termios.tcgetattr(self._master) == self.modes
