"""Finds each linear layer of the base in the GGUF file, and writes what was learnt in the file's own layout."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from torch import nn

# Layers that hold several of the file's matrices, one above the other, or that llama.cpp knows by another name.
PARTS = {
    "shared_mlp.input_linear": ["mlp.gate_proj", "mlp.up_proj"],
    "shared_mlp.output_linear": ["mlp.down_proj"],
}
PROJECTIONS = ("attn_q", "attn_k", "attn_v", "attn_qkv", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
# Rounding to fewer bits would wipe out much of what was learnt.
MERGEABLE_TYPES = ("F32", "F16", "BF16", "Q8_0")
ADAPTER = "adapter.gguf"


class MismatchError(Exception):
    """The base is not the model that the GGUF file was made from."""


@dataclass
class Matrix:
    """A matrix of the file. Its rows are these `rows` of the base's `layer`."""

    name: str
    layer: str
    rows: torch.Tensor


class GgufFile:
    def __init__(self, parts: list[str]) -> None:
        readers = [gguf.GGUFReader(part) for part in parts]
        self.parts = dict(zip(parts, readers, strict=True))
        self.tensors = {tensor.name: tensor for reader in readers for tensor in reader.tensors}
        self.can_merge = all(
            t.tensor_type.name in MERGEABLE_TYPES for t in self.tensors.values() if is_projection(t.name)
        )
        self.fields = fields = readers[0].fields
        self.architecture: str = fields["general.architecture"].contents()
        kind = next((kind for kind, name in gguf.MODEL_ARCH_NAMES.items() if name == self.architecture), None)
        if kind is None:
            raise MismatchError(f"The package gguf does not know the architecture {self.architecture}. Update it.")
        self.names = gguf.get_tensor_name_map(kind, fields[f"{self.architecture}.block_count"].contents())

    def token_texts(self) -> list[str]:
        """Empty for control tokens, and any others that are no ordinary text."""
        texts, kinds = (
            self.fields[key].contents() for key in (gguf.Keys.Tokenizer.LIST, gguf.Keys.Tokenizer.TOKEN_TYPE)
        )
        return [text if kind == gguf.TokenType.NORMAL else "" for text, kind in zip(texts, kinds, strict=True)]

    def adopt(self, model: nn.Module, head_size: int) -> list[Matrix]:
        """
        Checks the base against the file. An adapter that cannot be merged will run on the file's weights, so the base
        takes those, and the adapter learns with their errors of quantization.
        """
        matrices = [matrix for name, layer in model.named_modules() for matrix in self.match(name, layer, head_size)]
        found = {matrix.name for matrix in matrices}
        lacking = [name for name in self.tensors if is_projection(name) and name not in found]
        if lacking or not matrices:
            raise MismatchError(f"it has no layer for the file's {lacking[0] if lacking else 'projections'}")
        return matrices

    def match(self, name: str, layer: nn.Module, head_size: int) -> Iterator[Matrix]:
        if not isinstance(layer, nn.Linear):
            return
        known = next(([name.replace(end, part) for part in PARTS[end]] for end in PARTS if name.endswith(end)), [name])
        for key, rows in zip(known, torch.arange(layer.out_features).chunk(len(known)), strict=True):
            target = f"{self.names.get_name(key)}.weight"
            if not is_projection(target):
                continue
            tensor = self.tensors.get(target)
            if tensor is None or tuple(tensor.shape) != (layer.in_features, len(rows)):
                raise MismatchError(f"its {name} has another shape than the file's {target}")
            weights = torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type), dtype=torch.float32)
            # For some architectures llama.cpp rotates neighbouring rows of a head, where the base rotates halves.
            orders = [rows]
            if len(rows) % head_size == 0:
                orders.append(rows.view(-1, 2, head_size // 2).transpose(1, 2).flatten())
            errors = [float((layer.weight[order] - weights).norm() / weights.norm()) for order in orders]
            # Rounding to b bits is wrong by about 2^(1-b). Past 8 bits, the base's own rounding counts too.
            bits = min(8 * tensor.n_bytes / tensor.n_elements, 8.5)
            if not min(errors) <= 5 * 2**-bits:
                raise MismatchError(f"its {name} differs from the file's {target} by {min(errors):.1%}")
            order = orders[errors.index(min(errors))]
            if not self.can_merge:
                layer.weight[order] = weights.to(layer.weight.dtype)
            yield Matrix(target, name, order)

    @property
    def files(self) -> dict[str, str]:
        """The names of what `write_model` writes, as surecall.json has them."""
        return {"weights": part_name(0, len(self.parts)), **({} if self.can_merge else {"adapter": ADAPTER})}

    def write_model(self, folder: Path, model: Any, matrices: list[Matrix], alpha: float) -> None:
        """A copy of the file. It has the adapter in its weights if it can, since one beside them slows every pass."""
        folder.mkdir(exist_ok=True)
        by_name = {matrix.name: matrix for matrix in matrices if self.can_merge}
        for index, (part, reader) in enumerate(self.parts.items()):
            with shutil.copyfile(part, folder / part_name(index, len(self.parts))).open("r+b") as copy:
                for tensor in reader.tensors:
                    if matrix := by_name.get(tensor.name):
                        layer = model.get_submodule(matrix.layer)
                        merged = layer.weight.float() + layer.get_delta_weight("default")
                        copy.seek(tensor.data_offset)
                        copy.write(gguf.quantize(to_array(merged.cpu()[matrix.rows]), tensor.tensor_type).tobytes())
        if not self.can_merge:
            self.write_adapter(folder / ADAPTER, model, matrices, alpha)

    def write_adapter(self, path: Path, model: nn.Module, matrices: list[Matrix], alpha: float) -> None:
        writer = gguf.GGUFWriter(path, self.architecture)
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
        for matrix in matrices:
            down, up = (model.get_parameter(f"{matrix.layer}.lora_{side}.default.weight") for side in "AB")
            writer.add_tensor(f"{matrix.name}.lora_a", to_array(down))
            writer.add_tensor(f"{matrix.name}.lora_b", to_array(up.cpu()[matrix.rows]))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def part_name(index: int, count: int) -> str:
    return "model.gguf" if count == 1 else f"model-{index + 1:05}-of-{count:05}.gguf"


def is_projection(name: str) -> bool:
    return name.startswith("blk.") and name.endswith(".weight") and name.split(".")[2] in PROJECTIONS


def to_array(weights: torch.Tensor) -> np.ndarray:
    return weights.detach().float().cpu().numpy()
