"""Names as users type them."""


def between_commas(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
