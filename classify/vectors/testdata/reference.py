"""What Python's libraries make of a model: reference.py MODEL SCRATCH, with a JSON list of texts on standard input."""

import json
import sys
from pathlib import Path

import numpy as np
from model2vec import StaticModel
from model2vec.model import quantize_model
from safetensors import safe_open
from tokenizers import Tokenizer

PHRASES = ["albatross", "The birds fly south", "Bienen und Honig", "steam locomotive 1829", "пчёлы и мёд"]


def static_models(table: np.ndarray, tokenizer: Tokenizer) -> dict[str, StaticModel]:
    """The forms that Model2Vec saves, made of a few of the table's columns."""
    random = np.random.default_rng(1)
    plain = StaticModel(table, tokenizer)
    if len(table) > 100_000:  # each form takes many seconds to build
        return {"float32": plain}
    return {
        "float32": plain,
        "float16": quantize_model(plain, quantize_to="float16"),
        "int8": quantize_model(plain, quantize_to="int8"),
        "mapped": StaticModel(
            table[-500:],
            tokenizer,
            weights=random.uniform(0.1, 2, len(table)),
            token_mapping=random.integers(0, 500, len(table)),
        ),
    }


def main(model: Path, scratch: Path) -> None:
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokens = [tokenizer.encode(text, add_special_tokens=False).ids for text in json.load(sys.stdin)]
    size = tokenizer.get_vocab_size()
    with safe_open(model / "model.safetensors", "np") as file:
        table = file.get_slice("embeddings.word_embeddings.weight")
        rows = {token: table[token : token + 1][0].tolist() for token in [*range(0, size, size // 50), size - 1]}
        columns = np.ascontiguousarray(table[:size, :16])
    static = {}
    for name, form in static_models(columns, tokenizer).items():
        form.save_pretrained(scratch / name)
        static[name] = {phrase: form.encode([phrase])[0].astype(float).tolist() for phrase in PHRASES}
    json.dump({"tokens": tokens, "rows": rows, "static": static}, sys.stdout)


main(Path(sys.argv[1]), Path(sys.argv[2]))
