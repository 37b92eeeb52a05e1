"""Linear layers in 8-bit integers, which a processor without bfloat16 multiplies twice as fast as float32.

Weights are rounded as the network is loaded, and each input by its own range, so nothing is calibrated or stored.
"""

from functools import partial
from typing import Any

import cv2
import torch

from figtrack.core.errors import InputError

LARGEST_WEIGHT = 64  # AVX2 adds two products in 16 bits, which holds 2 × 255 × 64 and no more
LARGEST_INPUT = 255
LEAST_STEP = 1e-12  # for weights or inputs that are all zero


def has_integer_kernels() -> bool:
    """Say whether networks run on an x86 processor with AVX2 or better, for which oneDNN has such kernels."""
    on_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return bool(on_x86 and torch.backends.mkldnn.is_available() and not torch.cuda.is_available())


def use_integers(part: Any, rows: int) -> None:
    """Run the linear layers in a part of a float32 model in integers. `rows` is their usual number of tokens."""
    if not has_integer_kernels():
        raise InputError("precision=int8 needs an x86 processor with AVX2, and no GPU. Use precision=auto.")
    for layer in part.modules():
        if isinstance(layer, torch.nn.Linear):
            steps = (layer.weight.abs().amax(dim=1) / LARGEST_WEIGHT).clamp_min(LEAST_STEP)
            rounded = (layer.weight / steps[:, None]).round().to(torch.int8)
            packed = torch.ops.onednn.qlinear_prepack(rounded, [rows, layer.in_features])
            weight = (packed, steps, torch.zeros(len(steps), dtype=torch.int64))
            layer.forward = partial(_linear, weight=weight, bias=layer.bias)
            layer.weight.data = layer.weight.new_empty(0)  # so that the weights are not held twice


def _linear(values: Any, weight: tuple[Any, ...], bias: Any) -> Any:
    """Compute values · weightᵀ + bias. `weight` is the integers, and the step and zero of each of their rows."""
    rows = values.reshape(-1, values.shape[-1]).numpy()
    lowest, highest = min(float(rows.min()), 0), max(float(rows.max()), 0)
    step = max((highest - lowest) / LARGEST_INPUT, LEAST_STEP)
    zero = round(-lowest / step)
    rounded = torch.from_numpy(cv2.convertScaleAbs(rows, alpha=1 / step, beta=zero))
    result = torch.ops.onednn.qlinear_pointwise(
        rounded, step, zero, *weight, bias, 1.0, 0, torch.float32, "none", [], ""
    )
    return result.unflatten(0, values.shape[:-1])
