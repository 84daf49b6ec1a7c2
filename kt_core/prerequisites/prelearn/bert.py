"""The paper's third system: a transformer fine-tuned on the pair. It needs the extra `text`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from kt_core.prerequisites.prelearn.base import PairClassifier, Pairs


@dataclass(frozen=True)
class FineTuning:
    """The defaults are the paper's, in-domain. Across domains it stops at 400 steps."""

    model: str = "dbmdz/bert-base-italian-uncased"  # a name on Hugging Face, or a folder
    epochs: int = 10
    max_steps: int | None = None
    warmup_steps: int = 100
    learning_rate: float = 5e-5
    weight_decay: float = 0.01
    batch_size: int = 32
    max_tokens: int = 512
    frozen_layers: int = 0  # above 0, the embeddings and this many of the lowest layers stay as they are


class Bert(PairClassifier):
    """One linear layer on the [CLS] vector of the two concepts, each with its description. Runs on CUDA if it can."""

    def __init__(self, concepts: pd.DataFrame, seed: int = 0, settings: FineTuning | None = None) -> None:
        super().__init__(concepts, seed)
        self.settings = settings or FineTuning()
        texts = self.concepts.concept + ". " + self.concepts.description.str.lower()
        self._texts = texts.str.split().str.join(" ").to_numpy()

    def _fit(self, pairs: Pairs, label: np.ndarray) -> None:
        import torch
        from transformers import get_linear_schedule_with_warmup

        settings = self.settings
        torch.manual_seed(self.seed)
        self._load()
        steps = settings.max_steps or settings.epochs * ceil(len(label) / settings.batch_size)
        learning = [weights for weights in self._network.parameters() if weights.requires_grad]
        optimiser = torch.optim.AdamW(learning, settings.learning_rate, weight_decay=settings.weight_decay, fused=True)
        schedule = get_linear_schedule_with_warmup(optimiser, settings.warmup_steps, steps)
        self._network.train()
        for rows in islice(self._shuffled_batches(len(label)), steps):
            logits = self._logits(pairs.take(rows))
            torch.nn.functional.cross_entropy(logits, torch.as_tensor(label[rows], device=logits.device)).backward()
            torch.nn.utils.clip_grad_norm_(learning, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    def _probability(self, pairs: Pairs) -> np.ndarray:
        import torch

        self._network.eval()
        batches = torch.arange(len(pairs.before)).split(self.settings.batch_size)
        with torch.inference_mode():
            logits = torch.cat([self._logits(pairs.take(rows.numpy())) for rows in batches])
        return logits.softmax(1)[:, 1].cpu().numpy()

    def _load(self) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(self.settings.model)
        encoder = AutoModel.from_pretrained(self.settings.model)
        if self.settings.frozen_layers:
            encoder.embeddings.requires_grad_(False)
            encoder.encoder.layer[: self.settings.frozen_layers].requires_grad_(False)
        parts = {"encoder": encoder, "head": torch.nn.Linear(encoder.config.hidden_size, 2)}
        self._network: Any = torch.nn.ModuleDict(parts).to("cuda" if torch.cuda.is_available() else "cpu")

    def _logits(self, pairs: Pairs) -> Any:
        tokens = self._tokenizer(
            self._texts[pairs.after].tolist(),
            self._texts[pairs.before].tolist(),
            truncation=True,
            max_length=self.settings.max_tokens,
            padding=True,
            return_tensors="pt",
        )
        encoder = self._network["encoder"]
        return self._network["head"](encoder(**tokens.to(encoder.device)).last_hidden_state[:, 0])

    def _shuffled_batches(self, size: int) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.seed)
        while True:
            yield from np.split(rng.permutation(size), range(self.settings.batch_size, size, self.settings.batch_size))
