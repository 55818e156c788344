"""Uses every tool of forage mcp through the official Python SDK: agent.py SITE."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(site: str) -> None:
    flags = ["--root", "crawls", "--allow-private", "--delay", "0"]
    async with Client(StdioServerParameters(command="forage", args=["mcp", *flags], env=dict(os.environ))) as client:
        unused = {tool.name for tool in (await client.list_tools()).tools}

        async def call(tool: str, **arguments: object) -> None:
            result = await client.call_tool(tool, arguments)
            unused.discard(tool)
            print(tool, "error" if result.is_error else json.dumps(result.structured_content, sort_keys=True))

        page = f"{site}/trains/0.html"
        await call("start_crawl", crawl="bees", seeds=[site, page], topic="bees honey", max_pages=10)
        await call("crawl_status", crawl="bees", wait_seconds=50)
        await call("list_crawls")
        await call("list_records", crawl="bees", type="Recipe")
        await call("search_pages", crawl="bees", words="honey", limit=1)
        await call("read_page", crawl="bees", url=page, max_chars=100)
        await call("label_pages", crawl="bees", labels=[{"url": page, "label": "relevant"}])
        await call("add_urls", crawl="bees", urls=[f"{site}/bees/new.html"])
        await call("stop_crawl", crawl="bees")
        await call("read_url", url=f"{site}/bees/1.html")
        await call("start_crawl", crawl=7)
        print("unused", sorted(unused))


asyncio.run(main(sys.argv[1]))
