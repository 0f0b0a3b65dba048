# /// script
# requires-python = ">=3.10"
# dependencies = ["torch>=2.6,<3", "transformers>=5.27,<6", "peft>=0.22,<1", "gguf>=0.19,<1"]
# ///
"""
train.py FOLDER THREADS GGUF... trains a LoRA adapter on the tokens in FOLDER/plan.json, which `surecall train`
writes. It prints one line of JSON for each event, and goes on from FOLDER/checkpoint.pt where there is one.
"""

import json
import os
import sys
import threading
import time
import warnings
from pathlib import Path
from typing import Any, TypedDict

import torch
from adapter import GgufFile, Matrix, MismatchError
from huggingface_hub.utils import enable_progress_bars
from narrow_head import NarrowHead
from neighbours import swap_tokens
from packing import Lesson, can_pack, packs_of
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM
from transformers.utils import logging

SECONDS_BETWEEN_CHECKPOINTS = 30
STEPS_BETWEEN_WHOLE_VOCABULARIES = 8
# Activations take about 3 MB a token on a model of 350M parameters. A longer pack computes them again instead.
PACK_ROOM = 300
MOST_KEPT_TOKENS = 500


class Step(TypedDict):
    rate: float
    lessons: list[Lesson]
    # The folder to write the model to after this step, if any.
    output: str | None


class RefusalError(Exception):
    """Its message is for the user."""


def tell(**event: object) -> None:
    print(json.dumps(event), flush=True)


def load(base: str, file: GgufFile, rank: int, alpha: float) -> tuple[Any, list[Matrix]]:
    """The base on the best device, with a fresh adapter on every projection."""
    has_bfloat = torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    try:
        model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.bfloat16 if has_bfloat else torch.float32)
    except (OSError, ValueError) as error:
        raise RefusalError(f"Cannot load --base {base}: {str(error).splitlines()[0]}") from error
    config = model.config.get_text_config()
    model.requires_grad_(False)
    head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    try:
        matrices = file.adopt(model, head_size)
    except MismatchError as error:
        raise RefusalError(f"The GGUF file was not made from {base}: {error}. Give the right --base.") from error
    torch.manual_seed(0)
    get_peft_model(model, LoraConfig(r=rank, lora_alpha=alpha, target_modules=sorted({m.layer for m in matrices})))
    return model.to(torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"), matrices


def take_step(model: Any, optimizer: torch.optim.Optimizer, step: Step, room: int) -> float:
    targets = sum(len(lesson["reply"]) for lesson in step["lessons"])
    total = 0.0
    for pack in packs_of(step["lessons"], room):
        if len(pack.tokens) > MOST_KEPT_TOKENS:
            model.gradient_checkpointing_enable({"use_reentrant": False})
        else:
            model.gradient_checkpointing_disable()
        wanted = model.get_output_embeddings().columns_of(pack.targets)
        loss = torch.nn.functional.cross_entropy(pack.logits(model), wanted, reduction="sum") / targets
        loss.backward()
        total += loss.item()
    (group,) = optimizer.param_groups
    group["lr"] = step["rate"]
    torch.nn.utils.clip_grad_norm_(group["params"], 1.0, error_if_nonfinite=True)
    optimizer.step()
    optimizer.zero_grad()
    return total


def train(folder: Path, file: GgufFile) -> None:
    plan = json.loads((folder / "plan.json").read_text(encoding="utf-8"))
    model, matrices = load(plan["base"], file, plan["rank"], plan["alpha"])
    room = PACK_ROOM if can_pack(model, model.config.get_text_config()) else 0
    trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), betas=(0.9, 0.99), weight_decay=0.0, fused=True)

    lessons = [lesson for step in plan["steps"] for lesson in step["lessons"]]
    swap_tokens(lessons, model.get_input_embeddings().weight, file.token_texts())
    model.get_input_embeddings().register_forward_hook(
        lambda layer, _, out: (
            out + plan["noise"] * out.std(-1, keepdim=True) * torch.randn_like(out) if layer.training else out
        )
    )
    head = NarrowHead(model.get_output_embeddings(), {token for lesson in lessons for token in lesson["reply"]})
    model.set_output_embeddings(head)

    checkpoint, done = folder / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["done"]
    tell(event="start", done=done, device=model.device.type)

    model.train()
    saved_at = time.monotonic()
    for index, step in enumerate(plan["steps"][done:]):
        head.is_narrow = index % STEPS_BETWEEN_WHOLE_VOCABULARIES > 0
        loss = take_step(model, optimizer, step, room)
        done += 1
        if step["output"]:
            file.write_model(folder / step["output"], model, matrices, plan["alpha"])
        # A checkpoint comes after its model, so a model that a kill cut short is written again.
        if step["output"] or time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            draft = checkpoint.with_suffix(".draft")
            torch.save({"weights": trained, "optimizer": optimizer.state_dict(), "done": done}, draft)
            draft.replace(checkpoint)
            saved_at = time.monotonic()
        tell(event="step", done=done, loss=loss)

    # With these, the caller checks that llama.cpp computes what was trained.
    model.eval()
    head.is_narrow = False
    with torch.no_grad():
        best = next(packs_of([plan["sample"]], 0)).logits(model).topk(5)
    tell(event="end", files=file.files, tokens=best.indices.tolist(), logits=best.values.tolist())


def end_with_caller() -> None:
    """The caller holds the standard input open for as long as it lives."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=end_with_caller, daemon=True).start()
    warnings.simplefilter("ignore", FutureWarning)
    logging.set_verbosity_error()
    # Only a download is long enough for a bar.
    logging.disable_progress_bar()
    enable_progress_bars()
    folder, threads, *parts = sys.argv[1:]
    torch.set_num_threads(int(threads))
    try:
        train(Path(folder), GgufFile(parts))
    except (RefusalError, MismatchError) as error:
        tell(event="refusal", reason=str(error))
        sys.exit(1)
