"""A LangChain loader. It needs langchain-core."""

from collections.abc import Iterator

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from forage import Crawl
from forage._documents import documents
from forage._program import FilePath, Flag


class ForageLoader(BaseLoader):
    """Loads a crawl's pages, or its chunks, as Markdown. The flags are those of `forage export`."""

    def __init__(self, crawl: Crawl | FilePath = "crawl", **flags: Flag) -> None:
        self.crawl = crawl
        self.flags = flags

    def lazy_load(self) -> Iterator[Document]:
        for document in documents(self.crawl, self.flags):
            metadata = {"source": document.metadata.get("url", ""), **document.metadata}
            yield Document(document.text, id=document.id, metadata=metadata)
