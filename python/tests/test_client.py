import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pytest
from conftest import PAGES

import forage


def command(*words: str) -> str:
    return subprocess.check_output([Path(sys.executable).with_name("forage"), *words], text=True)


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_command_has_the_wheels_version() -> None:
    assert command("--version").split()[-1] == version("forage-crawler")


def test_pages_are_the_commands_rows(crawl: forage.Crawl) -> None:
    rows = list(crawl.pages(content="markdown"))
    assert len(rows) == PAGES
    assert rows == [json.loads(line) for line in command("export", f"--dir={crawl.dir}", "--content=markdown").splitlines()]
    assert sum("crème brûlée" in row["content"] for row in rows) == 1


def test_flags_take_python_values(site: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("seeds.txt").write_text(site)
    crawl = forage.crawl(
        Path("seeds.txt"),
        describe={"hive": "where bees live"},
        not_="trains",
        deny=["/3$", "/4$"],
        delay=timedelta(milliseconds=1.5),
        sitemaps=False,
        max_depth=None,
        embedding="none",
    )
    monkeypatch.chdir("/")
    rows = list(crawl.pages(fields=["url", "title"], since=datetime.now() - timedelta(hours=1), found=True))
    assert len(rows) == PAGES - 3
    assert list(rows[0]) == ["url", "title"]
    assert list(crawl.pages(since=datetime.now() + timedelta(hours=1))) == []
    crawl.export(tmp_path / "out.csv", fields="title")
    assert len(list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))) == PAGES - 2


def test_errors_are_the_programs(site: str, crawl: forage.Crawl, tmp_path: Path) -> None:
    with pytest.raises(forage.UsageError, match="--max-pages"):
        forage.crawl(site, max_page=3, dir=tmp_path / "a")
    with pytest.raises(forage.UsageError, match='seed "--all"'):
        forage.crawl([site, "--all"], dir=tmp_path / "b")
    with pytest.raises(forage.ForageError, match="nowhere holds no crawl"):
        list(forage.Crawl(tmp_path / "nowhere").pages())
    with pytest.raises(forage.ForageError, match="404") as failure:
        forage.crawl(site + "missing", all=True, dir=tmp_path / "c")
    assert not isinstance(failure.value, forage.UsageError)


def test_messages_reach_stderr_unless_quiet(site: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    forage.crawl(site, all=True, max_pages=1, dir=tmp_path / "crawl", quiet=True)
    assert capsys.readouterr().err == ""
    forage.crawl(max_pages=2, delay=0, dir=tmp_path / "crawl")
    assert "2 pages" in capsys.readouterr().err


def test_leaving_a_loop_leaves_no_process(crawl: forage.Crawl) -> None:
    for _ in crawl.pages(chunk=100, fields="url,html,text"):
        break
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_sync_moves_on_only_when_all_rows_were_taken(crawl: forage.Crawl, tmp_path: Path) -> None:
    state = tmp_path / "index.sync"
    rows = crawl.sync(state, fields="url")
    for _ in range(PAGES):
        next(rows)
    rows.close()
    assert list(tmp_path.iterdir()) == []
    assert [row["op"] for row in crawl.sync(state, fields="url")] == ["upsert"] * PAGES
    assert list(crawl.sync(state, fields="url")) == []
    with pytest.raises(forage.UsageError, match="index.sync"):
        list(crawl.sync(state, fields="url,title"))
    assert list(tmp_path.iterdir()) == [state]


def test_find_gives_the_best_page_first(site: str, crawl: forage.Crawl) -> None:
    rows = list(crawl.find("- how many eggs does the queen lay?", limit=2))
    assert rows[0]["url"] == site + "3"
    assert "two thousand" in rows[0]["passage"]
    with pytest.raises(forage.UsageError):
        list(crawl.find(""))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_crawl_stops_cleanly_with_python(site: str, tmp_path: Path, how: signal.Signals) -> None:
    crawl, output = forage.Crawl(tmp_path / "crawl"), tmp_path / "out.parquet"
    script = (
        "import forage, signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"forage.crawl({site!r}, all=True, delay='2s', dir={str(crawl.dir)!r}, output={str(output)!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, start_new_session=True) as python:
        assert python.stderr
        python.stderr.readline()
        wait_for(lambda: bool(list(crawl.pages())))
        os.killpg(python.pid, how)  # as a terminal does
        said = python.stderr.read()
    if how == signal.SIGINT:
        assert said.endswith("KeyboardInterrupt\n")
        assert output.exists()
    wait_for(output.exists)  # which only a crawl that stops in order writes
    assert len(list(crawl.pages())) < PAGES


def test_the_manuals_examples_run(site: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    manual = Path(__file__).parents[2].joinpath("docs", "python.md").read_text(encoding="utf-8")
    examples = "".join(re.findall(r"(?s)```python\n(.*?)```", manual))
    monkeypatch.chdir(tmp_path)
    names: dict[str, Any] = {}
    exec(examples.replace('"https://a.example/"', f"{site!r}, delay=0"), names)
    assert len(names["index"]) == len(names["chunks"]) >= len(names["pages"]) > 0
