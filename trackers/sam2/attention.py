"""Attention for bfloat16 on a CPU, where PyTorch's fused kernel can be no faster than in float32."""

from typing import Any

import torch
from transformers import AttentionInterface

NAME = "blockwise"
SCORES_PER_BLOCK = 1 << 22  # so that a block's scores stay in the processor's cache


def blockwise(_: Any, query: Any, key: Any, value: Any, *__: Any, scaling: float, **___: Any) -> tuple[Any, None]:
    """Plain softmax attention, unmasked, by matrix products over a few queries at a time."""
    keys, value = key.transpose(2, 3).contiguous(), value.contiguous()
    batch, heads, count, _ = key.shape
    rows = max(SCORES_PER_BLOCK // (batch * heads * count), 256)
    blocks = [(block @ keys).softmax(-1) @ value for block in (query * scaling).split(rows, dim=2)]
    return torch.cat([block.transpose(1, 2) for block in blocks], dim=1), None


AttentionInterface.register(NAME, blockwise)
