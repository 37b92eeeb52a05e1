"""SAM 2's weights, fitted to small inputs and rid of idle work."""

import math
from functools import cache, partial
from typing import Any

import torch
from transformers import AttentionInterface
from transformers.models.sam2.modeling_sam2 import do_pool

from figtrack.core.memory import keep_freed_blocks
from figtrack.trackers.common.network import fastest_type
from figtrack.trackers.hybrid.integers import has_integer_kernels, use_integers
from figtrack.trackers.hybrid.kernels import gains_from_onednn, use_onednn
from figtrack.trackers.hybrid.parameters import HybridPrecision
from figtrack.trackers.sam2.stream import load_sam2

LAST_STRIDE = 32  # input pixels per token in the encoder's last stage
LAST_WINDOW = 7  # tokens along that stage's released window; the stage before has twice as many


@cache
def load_small(checkpoint: str, precision: HybridPrecision, size: int) -> Any:
    """Load the network for square inputs of this size, a multiple of 64."""
    if precision == "auto" and fastest_type() == "float32" and has_integer_kernels():
        precision = "int8"
    floats = "float32" if precision == "int8" else precision
    model = load_sam2.__wrapped__(checkpoint, floats, size)  # uncached, since it is changed below
    drop_idle_work(model)
    fit_windows(model, size)
    # For a box, the library swaps an unsteady mask for another, so that a mere rounding could change the object.
    model.mask_decoder.dynamic_multimask_via_stability = False
    tokens = (size // 16) ** 2
    if precision == "int8":
        for part in (model.vision_encoder, model.memory_attention, model.memory_encoder):  # the decoder costs little
            use_integers(part, rows=tokens)
    elif gains_from_onednn(model):
        use_onednn(model, rows=tokens)
    keep_freed_blocks()
    return model


def fit_windows(model: Any, size: int) -> None:
    """Shrink the last two stages' attention windows to spare their padding, which on a small input is most of them."""
    tokens = size // LAST_STRIDE
    side = math.ceil(tokens / math.ceil(tokens / LAST_WINDOW))
    for block in model.vision_encoder.backbone.blocks:
        if block.window_size in (LAST_WINDOW, 2 * LAST_WINDOW):
            block.window_size = block.window_size // LAST_WINDOW * side


def drop_idle_work(model: Any) -> None:
    """Change a model so that it computes the same, up to rounding, in less time."""
    model.requires_grad_(False)
    backbone, neck, decoder = model.vision_encoder.backbone, model.vision_encoder.neck, model.mask_decoder
    backbone._get_pos_embed = cache(backbone._get_pos_embed)
    model.get_image_wide_positional_embeddings = cache(model.get_image_wide_positional_embeddings)
    for places in (neck.position_encoding, model.memory_encoder.position_encoding):
        places.forward = cache(places.forward)
    for block in backbone.blocks:
        block.attn.forward = partial(_attend, block.attn)
    decoder.conv_s0 = _fold(decoder.conv_s0, into=neck.convs[-1])
    decoder.conv_s1 = _fold(decoder.conv_s1, into=neck.convs[-2])


def _attend(layer: Any, hidden_states: Any, **_: Any) -> Any:
    """Hiera's attention. The library's also computes a second set of weights, which nothing reads."""
    query, key, value = layer.qkv(hidden_states).chunk(3, dim=-1)
    query = do_pool(query, layer.query_stride)
    heads = (
        part.flatten(1, 2).unflatten(-1, (layer.num_attention_heads, -1)).transpose(1, 2)
        for part in (query, key, value)
    )
    attention = AttentionInterface()[layer.config._attn_implementation]
    return layer.proj(attention(layer, *heads, None, scaling=layer.scale, is_causal=False)[0].reshape(query.shape))


def _fold(second: Any, into: Any) -> Any:
    """Make one 1×1 convolution of two in a row, and return what takes the second's place."""
    weight = second.weight.flatten(1).float()
    into.bias.data = (weight @ into.bias.float() + second.bias).to(into.bias.dtype)
    into.weight.data = torch.tensordot(weight, into.weight.float(), dims=1).to(into.weight.dtype)
    return torch.nn.Identity()
