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
    prompts = [lesson["prompt"] for lesson in lessons if lesson["loose"]]
    if not prompts:
        return
    start = len(os.path.commonprefix(prompts))
    after = len(os.path.commonprefix([prompt[::-1] for prompt in prompts]))
    words = [re.sub(r"[\W_Ġ▁]", "", text).lower() for text in texts]
    known = {words[token] for lesson in lessons for token in lesson["prompt"]}
    used = {token for prompt in prompts for token in prompt[start : len(prompt) - after] if words[token].isalpha()}
    # "off" is near "on". Another word of the examples has its own meaning there, so it never stands in.
    choices = {
        token: [other for other in near if words[other] == words[token] or words[other] not in known] or [token]
        for token, near in nearest(sorted(used), embeddings[: len(texts)], [bool(word) for word in words]).items()
    }
    chance = random.Random(0)
    for prompt in prompts:
        for place in range(start, len(prompt) - after):
            if prompt[place] in choices and chance.random() < SWAP_CHANCE:
                prompt[place] = chance.choice(choices[prompt[place]])


def nearest(tokens: list[int], embeddings: torch.Tensor, is_word: list[bool]) -> dict[int, list[int]]:
    directions = embeddings - embeddings.mean(0)
    directions *= (torch.tensor(is_word, device=directions.device) / directions.norm(dim=1))[:, None]
    chunks = torch.tensor(tokens, dtype=torch.long).split(256)
    found = [row[1:] for chunk in chunks for row in (directions[chunk] @ directions.T).topk(NEIGHBOURS + 1)[1].tolist()]
    return dict(zip(tokens, found, strict=True))
