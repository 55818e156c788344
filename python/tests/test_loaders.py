from conftest import PAGES
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import MetadataMode

import forage
from forage.langchain import ForageLoader
from forage.llama_index import ForageReader


def test_langchain_stores_each_chunk_once(site: str, crawl: forage.Crawl) -> None:
    loader = ForageLoader(crawl, chunk=600)
    store = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
    store.add_documents(loader.load())
    store.add_documents(loader.load())
    assert len(store.store) == len(list(crawl.pages(chunk=600))) > PAGES
    queen = next(document for document in loader.lazy_load() if "queen" in document.page_content)
    (found,) = store.similarity_search(queen.page_content, k=1)
    assert found.metadata["source"] == site + "3"
    assert found.metadata["headings"] == "Hive 3 > Notes"
    assert all(isinstance(value, str | int) for value in found.metadata.values())


def test_llama_index_indexes_pages_and_sees_no_change(site: str, crawl: forage.Crawl) -> None:
    assert crawl.dir
    reader = ForageReader(crawl.dir)
    documents: list[Document] = reader.load_data()
    splitter = SentenceSplitter(tokenizer=str.split, chunking_tokenizer_fn=str.splitlines)
    index = VectorStoreIndex.from_documents(documents, embed_model=MockEmbedding(embed_dim=8), transformations=[splitter])
    assert len(index.ref_doc_info) == PAGES
    assert not any(index.refresh_ref_docs(reader.load_data()))
    (queen,) = reader.load_data(words="queen")
    assert queen.metadata["url"] == site + "3"
    assert "## Notes" in queen.text
    assert site not in queen.get_content(MetadataMode.EMBED)
