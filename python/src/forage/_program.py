"""Runs the program: flags in, and rows, messages and errors out."""

import json
import os
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from threading import Thread
from typing import Any, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = str | int | float | os.PathLike[str] | date | timedelta
Flag: TypeAlias = Value | Iterable[Value] | Mapping[str, str] | None
Row: TypeAlias = dict[str, Any]

PROGRAM = Path(__file__).with_name("forage.exe" if sys.platform == "win32" else "forage")
ERROR_PREFIX = "forage: "
USAGE_STATUS = 2

# The terminal's Ctrl-C must not reach the program, since a second signal would cut its stopping short.
if sys.platform == "win32":
    OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
else:
    OWN_GROUP = 0


class ForageError(Exception):
    """The program failed. The message is its own."""


class UsageError(ForageError, ValueError):
    """A flag, a seed or a file that was given is wrong."""


def spell(value: Value) -> str:
    match value:
        case bool():
            return str(value).lower()
        case timedelta():
            return f"{value.total_seconds():f}s"
        case datetime():
            return value.astimezone().isoformat()
        case os.PathLike():
            return os.fspath(value)
    return str(value)


def arguments(flags: Mapping[str, Flag]) -> Iterator[str]:
    for name, given in flags.items():
        values: Iterable[Value]
        if given is None:
            continue
        elif isinstance(given, Mapping):
            values = [f"{key}={value}" for key, value in given.items()]
        elif isinstance(given, Iterable) and not isinstance(given, str):
            values = given
        else:
            values = [given]
        for value in values:
            yield f"--{name.rstrip('_').replace('_', '-')}={spell(value)}"


class Messages(Thread):
    """Passes the program's messages on to sys.stderr, which a notebook shows, and keeps its errors."""

    def __init__(self, stream: Iterable[bytes]) -> None:
        super().__init__(daemon=True)
        self.stream = stream
        self.errors: list[str] = []
        self.last = ""

    def run(self) -> None:
        for data in self.stream:
            self.last = data.decode(errors="replace").rstrip()
            if self.last.startswith(ERROR_PREFIX):
                self.errors.append(self.last.removeprefix(ERROR_PREFIX))
                continue
            with suppress(AttributeError, OSError, ValueError):  # If nobody read on, the program would block.
                sys.stderr.write(self.last + "\n")

    def error(self, status: int) -> ForageError:
        kind = UsageError if status == USAGE_STATUS else ForageError
        return kind("\n".join(self.errors) or f"forage ended with status {status}. {self.last}".strip())


def lines(words: list[str], flags: Mapping[str, Flag]) -> Generator[bytes, None, None]:
    """Yield the output of a command, which is the first word. However the caller leaves, the program has stopped by then."""
    process = subprocess.Popen(
        [PROGRAM, words[0], *arguments(flags), "--", *words[1:]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "FORAGE_STOP_ON_INPUT": "1"},
        start_new_session=True,
        creationflags=OWN_GROUP,
    )
    assert process.stdin and process.stdout and process.stderr  # noqa: PT018
    messages = Messages(process.stderr)
    try:
        messages.start()
        yield from process.stdout
        process.wait()
    finally:
        try:
            process.stdout.close()
            # Closing alone would not be seen while a forked process holds the pipe.
            with suppress(OSError), process.stdin:
                process.stdin.write(b"\n")
            process.wait()
        finally:
            process.kill()  # It still runs only after a second Ctrl-C.
            process.wait()
            messages.join()
            process.stderr.close()
    if process.returncode != 0:
        raise messages.error(process.returncode)


def run(words: list[str], flags: Mapping[str, Flag]) -> bytes:
    return b"".join(lines(words, flags))


def rows(words: list[str], flags: Mapping[str, Flag]) -> Generator[Row, None, None]:
    with closing(lines(words, flags)) as output:
        yield from map(json.loads, output)
