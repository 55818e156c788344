"""Writes the folder encoders: a tiny random model of each family, and the vectors that Sentence Transformers gives.

Run it here after `pip install sentence-transformers`. Its output is kept, so that the tests need no PyTorch.
"""

import json
import shutil
import string
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from sentence_transformers import SentenceTransformer, models
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordPiece

OUT = Path("encoders")
TEXTS = [
    "Bees",
    "  The albatross, a sea-bird,\ncan glide for 1,000 km.",
    "Schwarzwälder Kirschtorte, пчёлы и мёд, 蜜蜂の巣",
    "A locomotive pulls its train up the hill, and then the driver stops for water. " * 12,
]
MAX_TOKENS = 150
COLUMNS = 12
SHAPE = {"hidden_size": COLUMNS, "num_attention_heads": 3, "num_hidden_layers": 2, "max_position_embeddings": 160}
LETTERS = string.ascii_lowercase
VOCABULARY = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", ":", *LETTERS, *("##" + letter for letter in LETTERS)]
TEMPLATE = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)])
KEPT = ["tokenizer.json", "model.safetensors", "config.json", "1_Pooling/config.json", "config_sentence_transformers.json"]


def tiny(name: str, family: str, marks: processors.PostProcessor, pooling: str, prompts: dict[str, str]) -> None:
    tokenizer = Tokenizer(WordPiece({token: i for i, token in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = marks
    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 20}
    config = transformers.AutoConfig.for_model(family, vocab_size=len(VOCABULARY), pad_token_id=1, **SHAPE, **inner)
    config.tokenizer_class = "PreTrainedTokenizerFast"
    network = transformers.AutoModel.from_config(config)
    for parameter in network.parameters():
        parameter.data = torch.randn_like(parameter).div(2).half().float()
    with TemporaryDirectory() as scratch:
        network.save_pretrained(scratch)
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, pad_token="[PAD]", model_input_names=["input_ids", "attention_mask"]
        ).save_pretrained(scratch)
        model = SentenceTransformer(modules=[models.Transformer(scratch), models.Pooling(COLUMNS, pooling)], prompts=prompts)
        model.half().save(scratch + "/saved", create_model_card=False)
        for file in KEPT:
            (OUT / name / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(scratch, "saved", file), OUT / name / file)


def reference(source: str, prompts: dict[str, str] | None = None) -> dict[str, list[list[float]]]:
    """The first columns of each text's vector, as a query and as a passage."""
    pooling = json.loads(Path(source, "1_Pooling/config.json").read_text()) if Path(source).exists() else {}
    layers = [models.Transformer(source, max_seq_length=MAX_TOKENS, model_args={"dtype": torch.float32})]
    layers[0].tokenizer.pad_token = layers[0].tokenizer.pad_token or "[PAD]"
    layers[0].tokenizer.model_input_names = ["input_ids", "attention_mask"]
    layers.append(models.Pooling(layers[0].get_word_embedding_dimension(), "cls" if pooling.get("pooling_mode_cls_token") else "mean"))
    model = SentenceTransformer(modules=layers)
    return {
        kind: model.encode(TEXTS, prompt=(prompts or {}).get(kind), normalize_embeddings=True)[:, :COLUMNS].astype(float).round(6).tolist()
        for kind in ("query", "document")
    }


def main() -> None:
    torch.manual_seed(1)
    shutil.rmtree(OUT, ignore_errors=True)
    asks = {"query": "find this: ", "document": "a page: "}
    tiny("first-token", "bert", processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0)), "cls", asks)
    tiny("tiny-e5-xlm", "xlm-roberta", processors.Sequence([TEMPLATE]), "mean", {})
    tiny("distilbert", "distilbert", TEMPLATE, "mean", {})
    tiny("mpnet", "mpnet", processors.RobertaProcessing(("[SEP]", 2), ("[CLS]", 0)), "mean", {})
    prompts = {"first-token": asks, "tiny-e5-xlm": {"query": "query: ", "document": "passage: "}}
    vectors = {f"testdata/{path.as_posix()}": reference(str(path), prompts.get(path.name)) for path in sorted(OUT.iterdir())}
    for name in ("all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"):
        vectors[name] = reference("sentence-transformers/" + name)
    (OUT / "vectors.json").write_text(json.dumps({"texts": TEXTS, "maxTokens": MAX_TOKENS, "models": vectors}) + "\n")


if __name__ == "__main__":
    main()
