"""Build a test web from blogs that are published on GitHub: build.py SPEC CLONES OUT

CLONES holds a git directory named owner+name for each site in SPEC. Needs lxml.

The sites are their authors', under their own terms. The wanted pages are the authors'
own tags. The maps from tags to subjects, the words and the sentences are model-written.

A task wants the posts with its `tags` whose URL, title and text match `require`. It
ignores its listings, posts with `doubtful` tags, and pages with many `hints`. Tags are
shell patterns, written `site:tag` for one site, with `_` for a space.
"""

import csv
import gzip
import html
import json
import re
import sys
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from hashlib import sha1
from pathlib import Path
from subprocess import PIPE, Popen, check_output
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit
from uuid import NAMESPACE_URL, uuid5

from lxml.html import HtmlElement, HTMLParser, document_fromstring, tostring

TAXONOMY = re.compile(r"(/blog)?/(tags?|category|categories)(/|$|\.html)|/\w+-sitemap")
TAG = r"^(?:/blog)?/(?:tags?|categor\w+)/(?:.+/)?([^/]+?)(?:/|\.html)?$"
PAGER = re.compile(r"page/\d+/$|^/posts/\d+/$|index\d+\.html$")
HREF = r"""(?i)<a\s[^>]*?href=("[^"]*|'[^']*|[^\s>]+)"""
MOVED = r"""(?is)(?!.{1500})(?=.*http-equiv=.?refresh).*?url=([^"'>]+)"""
DAY = r"((?:19|20)\d\d)[/-]?(\d\d)[/-]?(\d\d)"
STAMP = r"""(?:published_time"?\s+content|datePublished"?\s*(?:content)?|datetime)"""
STAMP += r"""[:=]\s*["']?""" + DAY
ENTRY = r"(?s)<(url|item|entry|sitemap)[\s>].*?</\1>"
ENTRY_LINK = r"""<(?:loc>|link>|link[^>]*href=["'])(?:<!\[CDATA\[)?([^]<"']*)"""
HEADING = "ancestor::*[position()<4][self::h1 or self::h2 or self::h3 or self::header]"
ASIDE = "//script|//style|//nav|//aside|//footer|//head"
ASIDE += "|//*[@id='secondary' or @id='sidebar' or @id='comments']"
CLASS = r'(?<=[" ])(s-)?(tag|category)-[^" ]*'
UNTAG = [  # Tags in metadata, classes and feeds.
    (r"<meta[^>]*(keywords|article:tag|article:section)[^>]*>", ""),
    (r'"(keywords|articleSection)"\s*:\s*(\[[^]]*]|"[^"]*")', r'"\1":[]'),
    (r'class="[^"]*"', lambda match: re.sub(CLASS, "", match[0])),
    (r"&lt;a href=((?!&gt;).)*?\.test/tags?/.*?&lt;/a&gt;", ""),
    (r"(?s)<category([^>]*/>|.*?</category>)", ""),
    (r"(?s)<a [^>]*\.test/(tags?|category)/.*?</a>", ""),
]
Anchors = dict[HtmlElement, str]  # with the paths that they lead to


class Page(NamedTuple):
    site: str
    tags: set[str]
    lists: set[str] | None  # the posts that it leads to, or None if it is a post
    title: str
    text: str


def rewrite(text: str, pairs: list) -> str:
    for old, new in pairs:
        text = re.sub(old, new, text)
    return text


def tag_of(path: str) -> str:
    return "".join(re.findall(TAG, PAGER.sub("", path))).lower()


def usual(counts: list[Counter[str]], nth: int) -> Counter[str]:
    """Count the links that menus and sidebars put on all but an nth of the pages."""
    keys, rank = set().union(*counts), len(counts) // nth
    return Counter({key: sorted(c[key] for c in counts)[rank] for key in keys})


def cut(*elements: HtmlElement) -> None:
    for element in (e for e in elements if e.getparent() is not None):
        element.drop_tree()


def cut_entries(anchors: Anchors, lost: set[str], stay: set[str]) -> None:
    """Take the entries of lost posts off a listing."""
    staying = {a for a, to in anchors.items() if to in stay and a.tag == "a"}
    full = {e for a in staying for e in a.iterancestors()}
    for a in (a for a, to in anchors.items() if to in lost and a.tag == "a"):
        above = [e for e in a.iterancestors() if e.tag not in ("body", "main", "html")]
        entry = a.xpath("ancestor::*[self::article or contains(@class,'hentry')][1]")
        if entry and a.xpath(HEADING) and len(entry[0].xpath(".//time")) < 4:
            if staying.isdisjoint(entry[0].xpath(f".//a[{HEADING}]")):
                cut(entry[0])
        elif not (entry and any(e.tag == "p" for e in above[:2])):
            cut([a, *(e for e in above if e not in full)][-1])


@dataclass
class Site:
    repository: str
    commit: str
    host: str
    tags: str  # "kept" or "removed"
    own: str  # a pattern of its real hosts
    posts: str  # a pattern of its posts' paths
    root: str = ""  # its folder in the repository
    skip: str = "$^"  # paths to leave out
    rename: tuple = ()  # [pattern, replacement] pairs for paths
    replace: tuple = ()  # the same for the files' text
    keep: int = 220  # the number of posts
    order: str = "date"  # keep the newest posts, or with "hash" an even sample
    index: tuple = ()  # or the first in listings: patterns of their paths and links
    omit: str = "$^"  # posts never to keep, by path and tags
    within: str = "(?s).*"  # the part of a post that links to its tags
    folder: str = "$^"  # its group takes one more tag, @folder, from a post's path
    listed: bool = False  # read tags from their own pages too

    def url(self, path: str) -> str:
        return f"http://{self.host}" + quote(path, safe="/:@!$&'()*+,;=~")

    def read(self, clones: Path) -> None:
        git = ["git", "--git-dir", str(clones / self.repository.replace("/", "+"))]
        tree = check_output([*git, "ls-tree", "-rz", f"{self.commit}:{self.root}"])
        own = rf"(?i)(https?:)?//(www\.)?({self.own})(?![\w.-])", self.url("")
        self.files: dict[str, str] = {}
        with Popen([*git, "cat-file", "--batch"], stdin=PIPE, stdout=PIPE) as cat:
            assert cat.stdin and cat.stdout
            for blob, name in re.findall(rb"blob (\w+)\t([^\0]+)", tree):
                name = "/" + name.decode(errors="replace")
                path = rewrite(name, [(r"/index\.html$", "/"), *self.rename])
                page = re.match(r"(?!.*/wp-[jci])[^?]*(\.(ht|x)ml|/robots\.txt)$", name)
                if page and not re.search(self.skip, path):
                    cat.stdin.write(blob + b"\n")
                    cat.stdin.flush()
                    for size in cat.stdout.readline().split()[2:]:  # none if missing
                        text = cat.stdout.read(int(size) + 1).decode(errors="replace")
                        self.files[path] = rewrite(text[:-1], [*self.replace, own])

    def resolve(self, path: str, href: str) -> str:
        """Return the path that a link leads to, or nothing if it leaves the site."""
        try:
            to = urlsplit(urljoin(self.url(path), html.unescape(href).strip()))
        except ValueError:
            return ""
        path = re.sub(r"/index\.html$", "/", unquote(to.path) or "/")
        path += "/" * (path not in self.files and path + "/" in self.files)
        return path if to.netloc == self.host and not href.startswith("#") else ""

    def links(self, path: str, text: str, pattern: str = HREF) -> list[str]:
        return [self.resolve(path, h.lstrip("\"'")) for h in re.findall(pattern, text)]

    def tag_posts(self) -> dict[str, set[str]]:
        counts, lists, tags = {}, {}, {}
        for p, text in self.files.items():
            if re.match(self.posts, p) and not re.match(MOVED, text):
                part = "".join(re.findall(self.within, text)[:1])
                counts[p] = Counter(filter(None, map(tag_of, self.links(p, part))))
            elif self.listed and tag_of(p) and ".xml" not in p:
                lists[p] = Counter(self.links(p, text))
        sidebar = usual(list(lists.values()), 4)
        for p, found in lists.items():
            for post in counts.keys() & (found - sidebar):
                counts[post][tag_of(p)] += 1
        menus = usual(list(counts.values()), 20)
        for p, found in counts.items():
            tags[p] = {*(found - menus), *("@" + f for f in re.findall(self.folder, p))}
        return tags

    def choose(self, tags: dict[str, set[str]]) -> set[str]:
        def date(p: str) -> tuple[str, str]:
            day = re.search(DAY + r"\b", p) or re.search(STAMP, self.files[p])
            day = day or re.search(r"/(\d{4})/(\d\d)?", p)
            return "".join(day.groups("")) if day else "", p

        posts = sorted(tags, key=date, reverse=True)
        if self.order == "hash":
            posts.sort(key=lambda p: sha1(p.encode()).digest())
        if self.index:
            lists = sorted(
                (p for p in self.files if re.match(self.index[0], p)), key=len
            )
            found = [
                to for p in lists for to in self.links(p, self.files[p], self.index[1])
            ]
            posts = [p for p in dict.fromkeys(found) if p in tags]
        posts = [p for p in posts if not re.search(self.omit, " ".join([p, *tags[p]]))]
        return set(posts[: self.keep])

    def mend(self, path: str, anchors: Anchors, served: set[str]) -> None:
        """Take out a page's links to tags, if they are removed, and to what is cut."""
        for a, to in anchors.items():
            rel = a.get("rel", "").split()
            if self.tags == "removed" and (TAXONOMY.match(to) or "tag" in rel):
                a.tail = re.sub(r"^[\s,#|·]+", " ", a.tail or "")
                cut(a)
            elif to in served:
                if "canonical" in rel or "index.html" in a.get("href"):
                    a.set("href", self.url(path if "canonical" in rel else to))
            elif TAXONOMY.match(to) or PAGER.search(to) or "canonical" in rel:
                cut(a)
            elif to in self.files and a.getparent() is not None:
                a.drop_tag()

    def build(self, pages: dict[str, Page]) -> dict[str, tuple[str, str]]:
        """Add to pages, and return each path's type and body, or its redirect."""
        tags, untag = self.tag_posts(), UNTAG if self.tags == "removed" else []
        kept, robots = self.choose(tags), self.files.pop("/robots.txt", None)
        feeds, moves, trees, anchors, counts, out = {}, {}, {}, {}, {}, {}
        for p, text in self.files.items():
            xml = p.endswith(".xml") or re.match(r"(?s)\s*<\?xml(?!.{,600}<html)", text)
            lost = p not in kept and (p in tags or re.sub(r"[^/]+/?$", "", p) in tags)
            if lost or not text.strip() or TAXONOMY.match(p) and (untag or xml):
                continue
            if moved := re.match(MOVED, text):
                moves[p] = self.resolve(p, moved[1])
            elif xml:
                feeds[p] = rewrite(text, untag)
            else:
                trees[p] = document_fromstring(
                    text.encode(), HTMLParser(encoding="utf-8")
                )
                found = trees[p].xpath("//a[@href]|//link[@href]")
                anchors[p] = {a: self.resolve(p, a.get("href")) for a in found}
                found = [to for a, to in anchors[p].items() if a.tag == "a"]
                counts[p] = Counter(to for to in found if to in kept)
        menus = usual([counts[p] for p in kept], 2)
        lists = {p: set(map(self.url, counts[p] - menus)) for p in trees.keys() - kept}
        for p in (p for p in lists if not lists[p]):
            pager = PAGER.search(p) and self.order == "date"  # A sample needs them all.
            if pager or tag_of(p) or re.match(r"(/archives)?/\d{4}/", p):
                del trees[p]
        moves = {p: to for p, to in moves.items() if to in trees}
        served, stay = {*trees, *feeds, *moves}, {*kept, *filter(PAGER.search, trees)}
        for p in (reached := ["/"]):
            if p in moves:
                out[p], found = ("", self.url(moves[p])), {moves[p]}
            else:
                cut_entries({} if p in kept else anchors[p], tags.keys() - kept, stay)
                self.mend(p, anchors[p], served)
                text = tostring(trees[p], encoding="unicode", doctype="<!DOCTYPE html>")
                out[p] = "text/html; charset=utf-8", rewrite(text, untag)
                found = served.intersection(self.links(p, out[p][1]))
                if p != "/" and p.endswith("/"):
                    out.setdefault(p[:-1], ("", self.url(p)))
                title = trees[p].findtext(".//title") or ""
                cut(*trees[p].xpath(ASIDE))
                text = " ".join(" ".join(trees[p].itertext()).split())
                own = self.host.removesuffix(".test"), tags.get(p, {tag_of(p)})
                pages[self.url(p)] = Page(*own, lists.get(p), title, text)
            reached += sorted(found.difference(reached, feeds))

        def entry(match: re.Match[str]) -> str:
            to = [*self.links("/", match[0], ENTRY_LINK), "/"][0]
            return match[0] if to in feeds or self.url(to) in pages else ""

        absolute = r"<(loc|link)>/(?!/)", rf"<\1>{self.url('/')}"
        for p, text in feeds.items():
            if re.search(ENTRY, text := rewrite(text, [(ENTRY, entry), absolute])):
                out[p] = "application/xml", text
        if robots is not None:
            maps = re.findall(r"(?im)^sitemap:\s*(\S+)", robots)
            text = "".join(f"Sitemap: {urljoin(self.url('/'), m)}\n" for m in maps)
            out["/robots.txt"] = "text/plain", text
        return out


def tagged(page: Page, patterns: str) -> bool:
    pairs = (word.replace("_", " ").rpartition(":") for word in patterns.split())
    mine = [pattern for site, _, pattern in pairs if site in ("", page.site)]
    return any(fnmatchcase(tag, pattern) for pattern in mine for tag in page.tags)


def label(task: dict[str, str], pages: dict[str, Page]) -> list[tuple[str, str, str]]:
    """Return a task's rows: yes for a seed, no for another wanted page, or ignore."""
    hints, rows = re.compile(rf"(?<![a-z])(?:{task['hints']})(?![a-z])"), {}
    for u, p in pages.items():
        if tagged(p, task["tags"]):
            sure = re.match(
                "(?is)" + task.get("require", ""), f"{u} {p.title} {p.text}"
            )
            rows[u] = "no" if sure and p.lists is None else "ignore"
    wanted = {u for u in rows if rows[u] == "no"}
    for u, p in pages.items():
        many = len(hints.findall(p.text.lower())) >= max(3, 0.008 * len(p.text.split()))
        doubtful = p.lists is None and tagged(p, task["doubtful"])
        listing = p.lists and len(p.lists & wanted) >= 0.3 * len(p.lists)
        if many or doubtful or listing or hints.search(p.title.lower()):
            rows.setdefault(u, "ignore")
    seeds = [u for u in wanted if len(pages[u].text) > 600]
    seeds.sort(key=lambda u: sha1((task["name"] + u).encode()).digest())
    return [
        (u, task["name"], "yes" if u in seeds[:5] else rows[u]) for u in sorted(rows)
    ]


def record(url: str, kind: str, text: str) -> bytes:
    head, body = f"200 OK\r\nContent-Type: {kind}", text.encode()
    if not kind:
        head, body = f"301 Moved Permanently\r\nLocation: {text}", b""
    http = f"HTTP/1.1 {head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
    warc = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: 2026-12-31T00:00:00Z\r\n"
    warc += f"WARC-Record-ID: <urn:uuid:{uuid5(NAMESPACE_URL, url)}>\r\n"
    warc += f"WARC-Target-URI: {url}\r\nContent-Length: {len(http)}\r\n"
    warc += "Content-Type: application/http;msgtype=response\r\n\r\n"
    return gzip.compress(warc.encode() + http + b"\r\n\r\n", 6, mtime=0)


def main(spec_file: Path, clones: Path, out: Path) -> None:
    spec, start = json.loads(spec_file.read_bytes()), []
    pages: dict[str, Page] = {}
    out.mkdir(parents=True, exist_ok=True)
    with (out / "sites.warc.gz").open("wb") as archive:
        for site in (Site(**settings) for settings in spec["sites"]):
            site.read(clones)
            start.append(site.url("/"))
            responses = sorted((site.url(p), *r) for p, r in site.build(pages).items())
            archive.writelines(record(*response) for response in responses)
    with (out / "sites-labels.csv").open("w", newline="") as file:
        rows = [row for task in spec["tasks"] for row in label(task, pages)]
        csv.writer(file).writerows([("url", "label", "seed"), *rows])
    keys = "name", "kind", "words", "sentence"
    tasks = [{k: task[k] for k in keys} | {"start": start} for task in spec["tasks"]]
    (out / "sites-tasks.json").write_text(json.dumps(tasks, indent=1))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
