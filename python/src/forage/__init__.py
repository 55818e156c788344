"""Forage is a focused web crawler. This package holds the program and runs it.

Keyword arguments are the program's flags, with underscores for hyphens: max_pages=50 is --max-pages 50.
"""

import json
import os
import shutil
from collections.abc import Generator, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from forage._program import FilePath, Flag, ForageError, Row, UsageError, rows, run

__all__ = ["Crawl", "Flag", "ForageError", "Row", "UsageError", "crawl"]


class Crawl:
    """A crawl in a folder, or on PostgreSQL. It may be running."""

    def __init__(self, dir: FilePath | None = None, *, store: str | None = None) -> None:
        if dir is None and store is None:
            dir = "crawl"
        self.dir = None if dir is None else Path(dir).expanduser().absolute()
        self.store = store

    def _here(self, flags: dict[str, Flag]) -> dict[str, Flag]:
        return {**flags, "dir": self.dir, "store": self.store}

    def pages(self, **flags: Flag) -> Generator[Row, None, None]:
        """Yield the rows of `forage export`."""
        return rows(["export"], self._here({**flags, "format": "jsonl"}))

    def find(self, question: str, **flags: Flag) -> Generator[Row, None, None]:
        """Yield the pages that best answer a question, best first."""
        return rows(["find", question], self._here({**flags, "json": True}))

    def sync(self, file: FilePath, **flags: Flag) -> Generator[Row, None, None]:
        """Yield the upserts and deletes since the last sync with this file.

        The file moves on only when the loop has run to its end. After a break or an exception, the same rows come again.
        """
        file = Path(file).expanduser().resolve()
        # The program is done when its last row is in the pipe, which is before the caller has taken it.
        with TemporaryDirectory(prefix=".forage-", dir=file.parent) as scratch:
            pending = Path(scratch, file.name)
            if file.exists():
                shutil.copy(file, pending)
            yield from self.pages(**flags, sync=pending)
            pending.replace(file)

    def export(self, output: FilePath, **flags: Flag) -> None:
        """Write a file or a folder, as `forage export -o` does."""
        run(["export"], self._here({**flags, "output": output}))

    def status(self, **flags: Flag) -> Row:
        """Return what `forage status --json` writes."""
        status: Row = json.loads(run(["status"], self._here({**flags, "json": True})))
        return status


def crawl(
    seeds: str | Iterable[str] | os.PathLike[str] = (), *, dir: FilePath | None = None, store: str | None = None, **flags: Flag
) -> Crawl:
    """Run `forage crawl` to its end, or resume it, and return the crawl.

    The seeds are a URL, several, or the pathlib.Path of a file of them. Ctrl-C stops the crawl cleanly, and then raises
    KeyboardInterrupt.
    """
    if isinstance(seeds, os.PathLike):
        flags["seeds"], seeds = seeds, ()
    result = Crawl(dir, store=store)
    run(["crawl", *([seeds] if isinstance(seeds, str) else seeds)], result._here(flags))
    return result
