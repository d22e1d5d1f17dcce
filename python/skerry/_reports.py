"""What the library tells its caller: errors, warnings and progress. The core calls these."""

import errno
import os
import re
import sys
import time
import warnings
from collections.abc import Callable

_CHECK_FAILED, _BAD_INPUT = 1, 2
_SECONDS_UNSEEN = 1
_OPTIONS = re.compile(
    r"--(block|columns|cpu-share|decimal|device-memory|device|format|grid|group-size|growth|ids|"
    r"max-iterations|memory|near-diagonals|part-capacity|partitioner|precision|preconditioner|"
    r"restart|threads|tolerance|turn-length|undirected|unweighted|variant)\b")
_FILE_FAULTS = [errno.ENOENT, errno.EACCES, errno.EISDIR, errno.ENOTDIR, errno.ENOSPC, errno.EROFS]


class ConvergenceError(ArithmeticError):
    """An iteration has stalled, has broken down or has run out of steps."""


class NegativeCycleError(ValueError):
    """There are no shortest paths, since a cycle has a negative length."""


def _reworded(message: bytes) -> str:
    """With the command's options spelt as keywords."""
    return _OPTIONS.sub(lambda option: f"`{option[1].replace('-', '_')}`", os.fsdecode(message))


def exception_for(fault: int, message: bytes) -> Exception:
    text = _reworded(message)
    for number in _FILE_FAULTS:
        if os.strerror(number) in text:
            return OSError(number, text)
    if fault == _BAD_INPUT:
        if "negative cycle" in text:
            return NegativeCycleError(text)
        return OverflowError(text) if "overflow" in text else ValueError(text)
    if fault == _CHECK_FAILED and not text.startswith("the check failed"):
        return ConvergenceError(text)
    return MemoryError(text) if re.search("memory|more ranks", text) else RuntimeError(text)


def warn(message: bytes) -> None:
    warnings.warn(_reworded(message), RuntimeWarning, stacklevel=3)


class _ProgressLine:
    """A line on standard error, once a call has taken a while in a terminal or a notebook."""

    def __init__(self) -> None:
        self._start: float | None = None
        self._width = 0

    def __call__(self, task: str, fraction_done: float) -> None:
        self._start = self._start or time.monotonic()
        is_watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
        if is_watched and time.monotonic() - self._start > _SECONDS_UNSEEN:
            line = f"{task} {fraction_done:.0%}".ljust(self._width)
            self._width = len(line)
            print("\r" + line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
        self._start, self._width = None, 0


_line = _ProgressLine()
progress: Callable[[str, float], object] = _line
end_progress = _line.clear


def on_progress(callback: Callable[[str, float], object] | None) -> None:
    """Has long calls report to `callback(task, fraction_done)`, up to 20 times a second.

    It runs on the first rank alone, and must not call Skerry. In a single process, what it raises
    ends the call. None brings back the line that is shown in a terminal or a notebook.
    """
    global progress
    progress = callback or _line
