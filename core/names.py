"""Names as users type them."""

import re


def between_commas(text: str) -> list[str]:
    """A comma inside parentheses, as in the label `amct(margin=1,pixels=900)`, separates nothing."""
    return [name.strip() for name in re.split(r",(?![^()]*\))", text) if name.strip()]
