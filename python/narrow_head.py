"""The logits of a whole vocabulary take a fifth of a small model's step, and nearly all of them are negligible."""

from collections.abc import Iterable

import torch
from torch import nn

# How many of the best tokens at each place of a reply are kept.
RIVALS = 24


class NarrowHead(nn.Module):
    """Stands in for the output layer. While `is_narrow`, it gives logits only for the tokens that are `kept`."""

    def __init__(self, whole: nn.Linear, used: Iterable[int]) -> None:
        super().__init__()
        self.whole = whole
        self.is_narrow = False
        self.kept = torch.tensor(sorted(used), device=whole.weight.device)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        if self.is_narrow:
            bias = None if self.whole.bias is None else self.whole.bias[self.kept]
            return nn.functional.linear(hidden, self.whole.weight[self.kept], bias)
        logits: torch.Tensor = self.whole(hidden)
        # Whatever the model leans to is kept from now on, so that training can push it down.
        self.kept = torch.cat([self.kept, logits.topk(RIVALS).indices.flatten()]).unique()
        return logits

    def columns_of(self, tokens: list[int]) -> torch.Tensor:
        ids = torch.tensor(tokens, device=self.kept.device)
        return torch.searchsorted(self.kept, ids) if self.is_narrow else ids
