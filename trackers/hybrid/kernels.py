"""Matrix products through oneDNN, the inference library inside PyTorch.

PyTorch sends float32 products to MKL, which runs at half speed on AMD's processors with AVX-512, and it lays the
weights out anew for each product. The operators used here are those that `torch.compile` emits, and need no compiler.
"""

from functools import partial
from typing import Any

import torch
from transformers import AttentionInterface

from figtrack.trackers.sam2.attention import in_blocks

ATTENTION = "onednn"
MANY_KEYS = 256  # from which a product for each head beats one call for all


def gains_from_onednn(model: Any) -> bool:
    """Say whether a model is on a processor where oneDNN is the faster. With AVX2 alone, it is the slower."""
    if model.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    if model.dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return bool(torch.backends.cpu.get_cpu_capability() == "AVX512")


def use_onednn(model: Any, rows: int) -> None:
    """Run a model's linear layers and its long attentions through oneDNN.

    `rows` is the usual number of tokens, for which the weights are laid out.
    """
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight, rows)
            layer.forward = partial(_linear, weight=weight, bias=layer.bias)
            layer.weight.data = layer.weight.new_empty(0)  # so that the weights are not held twice
    for block in model.vision_encoder.backbone.blocks:
        if block.mlp.activation.__class__.__name__ == "GELUActivation":
            block.mlp.proj_in.forward = partial(block.mlp.proj_in.forward, then=("gelu", [], "none"))
            block.mlp.activation = torch.nn.Identity()
    if model.dtype == torch.float32:
        model.set_attn_implementation(ATTENTION)


def _linear(rows: Any, weight: Any, bias: Any = None, then: tuple[Any, ...] = ("none", [], "")) -> Any:
    """Compute rows · weightᵀ + bias, and then an activation while the result is still in the cache."""
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, *then)


def _attention(layer: Any, query: Any, key: Any, value: Any, *others: Any, scaling: float, **options: Any) -> Any:
    if min(query.shape[2], key.shape[2]) < MANY_KEYS:
        return AttentionInterface()["sdpa"](layer, query, key, value, *others, scaling=scaling, **options)
    heads = zip(*(part.flatten(0, 1) for part in (query * scaling, key, value)), strict=True)
    result = torch.stack([_one_head(*head) for head in heads]).unflatten(0, query.shape[:2])
    return result.transpose(1, 2), None


def _one_head(queries: Any, keys: Any, values: Any) -> Any:
    keys, values = keys.contiguous(), values.T.contiguous()
    return torch.cat([_linear(_linear(block, keys).softmax(-1), values) for block in in_blocks(queries, len(keys))])


AttentionInterface.register(ATTENTION, _attention)
