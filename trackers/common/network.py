"""What the trackers with a pretrained network share. Needs the extra `deep`."""

from typing import Any, Literal

import torch
from transformers.utils import logging

from figtrack.core.arrays import Frame
from figtrack.core.errors import InputError

Precision = Literal["auto", "float32", "bfloat16"]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def fastest_type() -> Precision:
    """bfloat16 where the hardware computes in it; elsewhere it is emulated, and slower than float32."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


def from_checkpoint(kind: Any, checkpoint: str, **options: Any) -> Any:
    """A model or configuration of `transformers`, from a Hugging Face name or a local folder."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        return kind.from_pretrained(checkpoint, **options)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Cannot load the checkpoint {checkpoint!r}: {cause}") from error


def load_network(kind: Any, checkpoint: str, precision: Precision, **options: Any) -> Any:
    """A model ready for inference, on CUDA if there is one."""
    dtype = getattr(torch, fastest_type() if precision == "auto" else precision)
    model = from_checkpoint(kind, checkpoint, dtype=dtype, **options)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return model.to(device, memory_format=torch.channels_last).eval()


def to_input(rgb: Frame, model: Any, size: tuple[int, int] | None = None) -> Any:
    """An image as a normalised batch of one, resized to (height, width) if that is given."""
    pixels = torch.from_numpy(rgb.copy()).to(model.device).permute(2, 0, 1)[None].float()
    if size is not None and size != rgb.shape[:2]:
        pixels = torch.nn.functional.interpolate(pixels, size, mode="bilinear", antialias=True)
    mean, deviation = 255 * pixels.new_tensor([IMAGENET_MEAN, IMAGENET_DEVIATION])[..., None, None]
    return ((pixels - mean) / deviation).to(model.dtype)
