"""A stream of SAM 2 whose caller decides what it sees and what it remembers."""

from collections.abc import Callable
from typing import Any

import torch

from figtrack.core.arrays import Array, Frame
from figtrack.trackers.hybrid.choice import Choice, Offer
from figtrack.trackers.sam2.stream import Stream


class SteeredStream(Stream):
    """A stream in which the caller chooses among the network's masks, and can strike an image from the memory."""

    def steer(self, image: Frame, choose: Callable[[Offer], Choice], afresh: bool) -> tuple[Array, float]:
        """Follow the object into an image, and remember the chosen mask. Returns its logits and predicted overlap.

        With `afresh`, all images but the prompted one are forgotten first.
        """
        chosen: list[Choice] = []

        def overrule(_decoder: Any, _inputs: Any, outputs: tuple[Any, ...]) -> tuple[Any, ...]:
            masks, quality, tokens, presence = outputs
            offered, predicted = (part[0, 0].float().cpu().numpy() for part in (masks, quality))
            choice = choose(Offer(offered, predicted, bool(presence > 0)))
            chosen.append(choice)
            one = slice(choice.index, choice.index + 1)
            logits = torch.from_numpy(choice.logits).to(masks)[None, None, None]
            return logits, quality[:, :, one], tokens[:, :, one], presence.abs() if choice.present else presence

        self._memories = self._session.output_dict_per_obj[self._object]["non_cond_frame_outputs"]
        self._earlier = dict(self._memories)
        if afresh:
            self._memories.clear()
        with self._model.mask_decoder.register_forward_hook(overrule):
            return self.follow(image), chosen[0].quality

    def revoke(self) -> None:
        """Put the memory back as it was before the latest image."""
        self._memories.clear()
        self._memories.update({index + 1: memory for index, memory in self._earlier.items()})
