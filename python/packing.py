"""Lays examples out as one tree of tokens, so that what they share, such as a system message, is computed once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypedDict

import torch
from torch import nn


class Lesson(TypedDict):
    """The model reads `prompt`, and is taught to go on with `reply`."""

    prompt: list[int]
    reply: list[int]
    # Whether the reply holds for other words of like meaning too.
    loose: bool


@dataclass
class Pack:
    """A trie of tokens, with each parent before its children. The root's parent is -1."""

    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    # The node after which each target is due.
    asked: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    children: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, lesson: Lesson) -> None:
        tokens = lesson["prompt"] + lesson["reply"]
        node = -1
        for position, token in enumerate(tokens[:-1]):
            if (node, token) not in self.children:
                self.children[node, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(node)
            node = self.children[node, token]
            if position + 1 >= len(lesson["prompt"]):
                self.asked.append(node)
                self.targets.append(tokens[position + 1])

    def tokens_added_by(self, lesson: Lesson) -> int:
        tokens = (lesson["prompt"] + lesson["reply"])[:-1]
        node = -1
        for position, token in enumerate(tokens):
            if (node, token) not in self.children:
                return len(tokens) - position
            node = self.children[node, token]
        return 0

    def logits(self, model: nn.Module) -> torch.Tensor:
        """One row for each target."""
        weight = next(model.parameters())
        inputs = {"input_ids": torch.tensor([self.tokens]), "logits_to_keep": torch.tensor(self.asked)}
        if any(parent != node - 1 for node, parent in enumerate(self.parents)):
            sees = torch.eye(len(self.tokens), dtype=torch.bool)
            for node, parent in enumerate(self.parents):
                if parent >= 0:
                    sees[node] |= sees[parent]
            inputs["position_ids"] = sees.sum(1)[None] - 1
            hidden = torch.zeros(sees.shape, dtype=weight.dtype).masked_fill(~sees, torch.finfo(weight.dtype).min)
            inputs["attention_mask"] = hidden[None, None]
        on_device = {name: value.to(weight.device) for name, value in inputs.items()}
        logits: torch.Tensor = model(**on_device, use_cache=False).logits
        return logits[0].float()


def packs_of(lessons: Iterable[Lesson], room: int) -> Iterator[Pack]:
    """A pack takes `room` tokens beyond those of its first lesson. With no room, only a lesson's own beginnings join it."""
    pack, limit = Pack(), 0
    for lesson in lessons:
        if pack.tokens and len(pack.tokens) + pack.tokens_added_by(lesson) > limit:
            yield pack
            pack = Pack()
        if not pack.tokens:
            limit = pack.tokens_added_by(lesson) + room
        pack.add(lesson)
    yield pack


def can_pack(model: nn.Module, config: object) -> bool:
    """A recurrent layer would carry one example into the next, and a mask of ours would lift a sliding window."""
    kinds = set(getattr(config, "layer_types", None) or [])
    if not kinds <= {"attention", "full_attention"} or (not kinds and getattr(config, "sliding_window", None)):
        return False
    lessons = [Lesson(prompt=[100, 101, 102], reply=[start, 120, 121], loose=False) for start in (110, 111)]
    with torch.no_grad():
        together = next(packs_of(lessons, 8)).logits(model)
        apart = torch.cat([pack.logits(model) for pack in packs_of(lessons, 0)])
    tolerance = 0.01 if next(model.parameters()).dtype == torch.float32 else 0.5
    return bool((together - apart).abs().max() < tolerance)
