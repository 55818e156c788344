"""The CPU time of ONNX Runtime on the text of BenchmarkEncoder. Run it after `pip install onnxruntime`."""

import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXT = "The albatross can glide for hours over the Southern Ocean, and seldom flaps its wings. " * 8
RUNS = 64

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.no_padding()


def encode(text: str) -> np.ndarray:
    ids = np.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session.run(None, inputs)[0][0].mean(axis=0)


for tokens in (16, 64, 100, 128):
    tokenizer.enable_truncation(tokens)
    encode(TEXT)
    start = time.process_time()
    for _ in range(RUNS):
        encode(TEXT)
    print(f"{tokens} tokens: {(time.process_time() - start) * 1000 / RUNS:.1f} CPU-ms/text")
