"""Swaps tokens for their neighbours among the embeddings, so that an example with "freeze" also teaches "frozen"."""

import os
import random
import re

import torch
from packing import Lesson

NEIGHBOURS = 15
SWAP_CHANCE = 0.25


def swap_tokens(lessons: list[Lesson], embeddings: torch.Tensor, texts: list[str]) -> None:
    """Changes the prompts of the lessons that are `loose`, but for what all of those begin and end with."""
    loose = [lesson for lesson in lessons if lesson["loose"]]
    if not loose:
        return
    start = len(os.path.commonprefix([lesson["prompt"] for lesson in loose]))
    after = len(os.path.commonprefix([lesson["prompt"][::-1] for lesson in loose]))
    words = [re.sub(r"[\W_Ġ▁]", "", text).lower() for text in texts]
    replies: dict[str, set[tuple[int, ...]]] = {}
    for lesson in lessons:
        for token in lesson["prompt"]:
            replies.setdefault(words[token], set()).add(tuple(lesson["reply"]))
    used = {token for lesson in loose for token in lesson["prompt"] if words[token].isalpha()}
    near = nearest(sorted(used), embeddings[: len(texts)], [bool(word) for word in words])
    chance = random.Random(0)
    for lesson in loose:
        prompt, reply = lesson["prompt"], tuple(lesson["reply"])
        for place in range(start, len(prompt) - after):
            if prompt[place] in near and chance.random() < SWAP_CHANCE:
                # "off" is near "on". A word that the examples have only with other replies never stands in.
                others = [other for other in near[prompt[place]] if reply in replies.get(words[other], [reply])]
                prompt[place] = chance.choice(others or [prompt[place]])


def nearest(tokens: list[int], embeddings: torch.Tensor, is_word: list[bool]) -> dict[int, list[int]]:
    directions = embeddings - embeddings.mean(0)
    directions *= (torch.tensor(is_word, device=directions.device) / directions.norm(dim=1))[:, None]
    chunks = torch.tensor(tokens, dtype=torch.long).split(256)
    found = [row[1:] for chunk in chunks for row in (directions[chunk] @ directions.T).topk(NEIGHBOURS + 1)[1].tolist()]
    return dict(zip(tokens, found, strict=True))
