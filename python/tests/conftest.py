"""The tests run the installed package, against a site on the loopback address."""

from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

import forage

PAGES = 12
FACTS = {3: "The queen lays two thousand eggs a day.", 7: "A smoker calms the colony, and so does a crème brûlée."}


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        number = self.path.strip("/") or "0"
        if not number.isdigit():
            self.send_error(404)
            return
        prose = f"<p>Hive {number} stands by the hedge, where its bees find clover all through the summer.</p>" * 5
        links = "".join(f'<a href="/{other}">Hive {other}</a>' for other in range(1, PAGES))
        fact = FACTS.get(int(number), "Nothing else happened.")
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(
            f"<title>Hive {number}</title><nav>{links}</nav>"
            f"<main><h1>Hive {number}</h1>{prose}<h2>Notes</h2><p>{fact}</p>{prose}</main>".encode()
        )

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture(scope="session")
def site() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def crawl(site: str, tmp_path_factory: pytest.TempPathFactory) -> forage.Crawl:
    return forage.crawl(site, all=True, delay=0, dir=tmp_path_factory.mktemp("hives") / "crawl")
