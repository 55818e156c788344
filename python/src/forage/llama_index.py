"""A LlamaIndex reader. It needs llama-index-core."""

from collections.abc import Iterator
from uuid import uuid4

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document, MediaResource

from forage import Crawl
from forage._documents import documents
from forage._program import FilePath, Flag

# The metadata that says what a text is about. LlamaIndex would embed all of it with the text.
EMBEDDED = ("title", "headings")


class ForageReader(BaseReader):
    """Reads a crawl's pages, or its chunks, as Markdown. The flags are those of `forage export`."""

    def __init__(self, crawl: Crawl | FilePath = "crawl", **flags: Flag) -> None:
        self.crawl = crawl
        self.flags = flags

    def lazy_load_data(self, **flags: Flag) -> Iterator[Document]:
        for document in documents(self.crawl, {**self.flags, **flags}):
            yield Document(
                id_=document.id or str(uuid4()),
                text_resource=MediaResource(text=document.text),
                metadata=document.metadata,
                excluded_embed_metadata_keys=[key for key in document.metadata if key not in EMBEDDED],
            )
