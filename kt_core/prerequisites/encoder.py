"""Runs a BERT or MPNet sentence model straight from its files.

Importing sentence-transformers takes seconds, which is far longer than reading a class's concepts does.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

# What each family calls a layer's query, key, value, output and norm.
_ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}


class Encoder:
    def __init__(self, folder: Path, max_tokens: int) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._weights = load_file(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, dimensions]: the mean of each text's tokens. They lie end to end, so no time goes on padding."""
        rows = [self._tokenizer.encode(text).ids for text in texts]
        tokens = torch.tensor([(row, place, token) for row, own in enumerate(rows) for place, token in enumerate(own)])
        owner, place, token = tokens.T
        state, bias = self._start(token, place)
        bias = bias + torch.where(owner[:, None] == owner, 0, -torch.inf)
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(f"encoder.layer.{layer}", state, bias)
        return torch.stack([own.mean(0) for own in state.split([len(own) for own in rows])]).numpy()

    def _start(self, token: Tensor, place: Tensor) -> tuple[Tensor, Tensor]:
        """The first layer's input, and what every layer adds to its attention scores."""
        weights = self._weights
        state, places = (weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position"))
        if self._config["model_type"] == "bert":
            state = state[token] + places[place] + weights["embeddings.token_type_embeddings.weight"][0]
            bias = torch.zeros(())
        else:
            state = state[token] + places[place + 2]  # MPNet counts on from its padding token, which is 1
            bias = weights["encoder.relative_attention_bias.weight"].T[:, _buckets(place - place[:, None])]
        return self._norm("embeddings.LayerNorm", state), bias

    def _layer(self, name: str, state: Tensor, bias: Tensor) -> Tensor:
        *inputs, output, norm = (f"{name}.attention.{part}" for part in _ATTENTION[self._config["model_type"]])
        heads = 1, len(state), self._config["num_attention_heads"], -1
        query, key, value = (self._linear(part, state).view(heads).transpose(1, 2) for part in inputs)
        seen = functional.scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).reshape(state.shape)
        state = self._norm(norm, state + self._linear(output, seen))
        wide = functional.gelu(self._linear(f"{name}.intermediate.dense", state))
        return self._norm(f"{name}.output.LayerNorm", state + self._linear(f"{name}.output.dense", wide))

    def _linear(self, name: str, state: Tensor) -> Tensor:
        return functional.linear(state, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, name: str, state: Tensor) -> Tensor:
        scale, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(state, scale.shape, scale, shift, self._config["layer_norm_eps"])


def _buckets(offset: Tensor) -> Tensor:
    """MPNet has 16 for each direction: one for each distance below 8, then two for each doubling."""
    distance = offset.abs()
    far = 8 + (2 * torch.log2(distance.clamp(min=8) / 8)).long()
    return 16 * (offset > 0) + torch.where(distance < 8, distance, far.clamp(max=15))
