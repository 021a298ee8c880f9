"""Exchange forces and setpoints with admitd through shared memory, over libadmit.

The library is found by its soname, or through the environment variable ADMIT_LIBRARY.
"""

from __future__ import annotations

import ctypes
import functools
import os
from typing import Any

__all__ = ["Client", "Error", "Gone", "Timeout"]

_TIMEOUT, _GONE = -2, -3
# Python handles Ctrl-C only between two calls, so an endless wait is made of short ones.
_WAIT_SLICE = 0.2


class Error(Exception):
    """The daemon or the library refused."""


class Timeout(Error):
    """No tick came in time."""


class Gone(Error):
    """The daemon has ended or restarted: close, and open again."""


@functools.lru_cache(maxsize=None)
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(os.environ.get("ADMIT_LIBRARY", "libadmit.so.1"))
    except OSError as cause:
        raise Error(f"{cause}; install libadmit, or name its file in ADMIT_LIBRARY") from cause
    client, text = ctypes.c_void_p, ctypes.c_char_p
    whole, real = ctypes.c_int, ctypes.c_double
    signatures: dict[str, tuple[Any, ...]] = {
        "error": (text,),
        "open": (client, text),
        "close": (None, client),
        "period": (real, client),
        "axis_count": (whole, client),
        "axis_name": (text, client, whole),
        "unit_count": (whole, client),
        "unit_name": (text, client, whole),
        "signal": (whole, client, text),
        "claim": (whole, client, text),
        "set": (whole, client, whole, real),
        "write": (whole, client),
        "read": (whole, client),
        "wait": (whole, client, real),
        "exchange": (whole, client, real),
        "get": (real, client, whole),
        "tick": (ctypes.c_uint64, client),
        "missed_ticks": (ctypes.c_uint64, client),
    }
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, "admit_" + name)
        function.restype, function.argtypes = result, arguments
    return library


def _checked(result: int) -> int:
    if result < 0:
        raise {_TIMEOUT: Timeout, _GONE: Gone}.get(result, Error)(_library().admit_error().decode())
    return result


class Client:
    """A connection to the daemon. Index it by a signal's path to stage an input or get a value."""

    def __init__(self, runtime_dir: str | os.PathLike[str] | None = None) -> None:
        self._library = _library()
        self._signals: dict[str, int] = {}
        folder = None if runtime_dir is None else os.fsencode(runtime_dir)
        self._pointer: int | None = self._library.admit_open(folder)
        if not self._pointer:
            raise Error(self._library.admit_error().decode())

    def close(self) -> None:
        """An axis or arm that is left with run set gets fault 1, and stops."""
        self._library.admit_close(self._pointer)
        self._pointer = None

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _open(self) -> int:
        if not self._pointer:
            raise Error("the client is closed")
        return self._pointer

    @property
    def period(self) -> float:
        """In seconds."""
        return float(self._library.admit_period(self._open))

    @property
    def axes(self) -> list[str]:
        count = self._library.admit_axis_count(self._open)
        return [self._library.admit_axis_name(self._open, i).decode() for i in range(count)]

    @property
    def units(self) -> list[str]:
        """The axes, and then the other units, such as arms."""
        count = self._library.admit_unit_count(self._open)
        return [self._library.admit_unit_name(self._open, i).decode() for i in range(count)]

    @property
    def tick(self) -> int:
        """The number of the tick last read."""
        return int(self._library.admit_tick(self._open))

    @property
    def missed_ticks(self) -> int:
        return int(self._library.admit_missed_ticks(self._open))

    def claim(self, *axes: str) -> None:
        """Become the one writer of the inputs of these axes or arms."""
        for axis in axes:
            _checked(self._library.admit_claim(self._open, axis.encode()))

    def _signal(self, path: str) -> int:
        if path not in self._signals:
            self._signals[path] = _checked(self._library.admit_signal(self._open, path.encode()))
        return self._signals[path]

    def __setitem__(self, path: str, value: float) -> None:
        _checked(self._library.admit_set(self._open, self._signal(path), value))

    def __getitem__(self, path: str) -> float:
        return float(self._library.admit_get(self._open, self._signal(path)))

    def write(self) -> None:
        """Send the staged inputs, which one tick then uses together."""
        _checked(self._library.admit_write(self._open))

    def read(self) -> None:
        """Copy the newest tick's signals, without waiting."""
        _checked(self._library.admit_read(self._open))

    def wait(self, timeout: float | None = None) -> None:
        """Sleep until there is a newer tick than the one last read, and read it."""
        result = _TIMEOUT
        while timeout is None and result == _TIMEOUT:
            result = self._library.admit_wait(self._open, _WAIT_SLICE)
        _checked(result if timeout is None else self._library.admit_wait(self._open, timeout))

    def exchange(self, timeout: float = 5.0) -> None:
        """Write, sleep until a tick has used that write, and read it."""
        _checked(self._library.admit_exchange(self._open, timeout))
