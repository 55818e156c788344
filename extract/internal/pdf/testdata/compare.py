"""Scores Forage, pymupdf4llm and pdftotext on a folder of PDFs. docs/measurements.md has the results.

usage: compare.py FORAGE FOLDER [TOOL...]
It needs `pip install pymupdf4llm rapidfuzz`, and Poppler. Beside NAME.pdf, it looks for

  NAME.md       the document as Markdown, for words, order, headings and tables
  NAME-str.xml  its tables, in the format of the ICDAR 2013 competition
"""

import html
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pymupdf
import pymupdf4llm
from rapidfuzz.distance import LCSseq

Grid = dict[tuple[int, int], tuple[int, str]]  # by row and column: a cell's identity, and its text


def convert(tool: str, forage: str, files: list[Path]) -> dict[str, str]:
    if tool == "forage":
        rows = subprocess.check_output([forage, "extract", *files, "--content", "markdown"]).splitlines()
        return {Path(row["url"]).name: row["content"] for row in map(json.loads, rows)}
    if tool == "pdftotext":
        return {file.name: subprocess.check_output(["pdftotext", file, "-"], text=True) for file in files}
    pymupdf4llm.use_layout(tool == "pymupdf4llm")
    options = {"use_ocr": False, "header": False, "footer": False} if tool == "pymupdf4llm" else {}
    return {file.name: pymupdf4llm.to_markdown(str(file), **options) for file in files}


def words(markdown: str) -> list[str]:
    text = re.sub(r"<!--.*?-->|</?\w+>|(?<=\])\([^)\s]*\)", " ", markdown)
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", html.unescape(text)).lower())


def headings(markdown: str) -> Counter[str]:
    return Counter("".join(words(line)) for line in re.findall(r"^#+ .*", markdown, re.MULTILINE))


def markdown_tables(markdown: str) -> Iterator[Grid]:
    for table in re.findall(r"(?:^ *\|.*\n?)+", markdown, re.MULTILINE):
        rows = [re.split(r"(?<!\\)\|", row)[1:] for row in table.splitlines()]
        yield {(i, j): (i * 1000 + j, "".join(words(cell))) for i, row in enumerate(rows) for j, cell in enumerate(row)}


def icdar_tables(file: Path) -> Iterator[Grid]:
    for region in ElementTree.parse(file).iter("region"):
        grid: Grid = {}
        for number, cell in enumerate(region.iter("cell")):
            top, left = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
            for row in range(top, int(cell.get("end-row", top)) + 1):
                for column in range(left, int(cell.get("end-col", left)) + 1):
                    grid[row, column] = number, "".join(words(cell.findtext("content", "")))
        yield grid


def neighbours(tables: Iterator[Grid]) -> Counter[str]:
    """Pairs each cell that has text with the next such to its right, and the next below it."""
    pairs: Counter[str] = Counter()
    for grid in tables:
        for axis in (0, 1):
            lines = defaultdict(list)
            for place, cell in sorted(grid.items()):
                if cell[1]:
                    lines[place[axis]].append(cell)
            found = {(a, b) for line in lines.values() for a, b in itertools.pairwise(line) if a != b}
            pairs.update(f"{axis} {a[1]} {b[1]}" for a, b in found)
    return pairs


def f1(want: Counter[str], got: Counter[str]) -> float:
    return 2 * (want & got).total() / (want + got).total()


def scores(file: Path, got: str) -> Iterator[tuple[str, float]]:
    markdown, structure = file.with_suffix(".md"), file.with_name(file.stem + "-str.xml")
    if structure.exists():
        yield "tables", f1(neighbours(icdar_tables(structure)), neighbours(markdown_tables(got)))
    if markdown.exists():
        want = markdown.read_text()
        shared = (Counter(words(want)) & Counter(words(got))).total()
        yield "words", f1(Counter(words(want)), Counter(words(got)))
        yield "order", LCSseq.similarity(words(want), words(got)) / max(1, shared)
        if headings(want):
            yield "headings", f1(headings(want), headings(got))
        if cells := neighbours(markdown_tables(want)):
            yield "tables", f1(cells, neighbours(markdown_tables(got)))


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main(forage: str, folder: str, *tools: str) -> None:
    files = sorted(Path(folder).glob("*.pdf"))
    pages = sum(len(pymupdf.open(file)) for file in files)
    print(f"{len(files)} files, {pages} pages")
    for tool in tools or ("forage", "pymupdf4llm", "pymupdf4llm-no-layout", "pdftotext"):
        start = cpu_seconds()
        texts = convert(tool, forage, files)
        print(f"{tool}: {1000 * (cpu_seconds() - start) / pages:.0f} ms of CPU a page")
        by_measure = defaultdict(list)
        for file in files:
            for measure, score in scores(file, texts.get(file.name, "")):
                by_measure[measure].append((score, file.stem))
        for measure, found in by_measure.items():
            worst = ", ".join(f"{name} {score:.2f}" for score, name in sorted(found)[:8])
            print(f"  {measure}: mean {statistics.mean(score for score, _ in found):.3f} of {len(found)}; worst: {worst}")


if __name__ == "__main__":
    main(*sys.argv[1:])
