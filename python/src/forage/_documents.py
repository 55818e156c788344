"""What the loaders share."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from forage import Crawl
from forage._program import FilePath, Flag, Row

DEFAULTS: dict[str, Flag] = {"content": "markdown", "fields": "url,title,label,language"}


class Document(NamedTuple):
    id: str | None
    text: str
    metadata: Row


def documents(crawl: Crawl | FilePath, flags: Mapping[str, Flag]) -> Iterator[Document]:
    """Yield a document for each row that has text. Its headings are one string, since many vector stores take no lists."""
    crawl = crawl if isinstance(crawl, Crawl) else Crawl(crawl)
    with closing(crawl.pages(**{**DEFAULTS, **flags})) as rows:
        for row in rows:
            text = row.pop("content", "") or row.pop("text", "")
            if "headings" in row:
                row["headings"] = " > ".join(row["headings"] or [])
            name = row.get("url")
            if name and "chunk" in row:
                name = f"{name} {row['chunk']}"
            if text:
                yield Document(name and str(uuid5(NAMESPACE_URL, name)), text, row)
