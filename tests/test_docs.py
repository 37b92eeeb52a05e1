"""The docs' Python samples run, and their links lead somewhere."""

import inspect
import re
import runpy

import pytest

from support import CHECKOUT, write

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    from figtrack import Tracker, check_tracker

    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for sample in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        for value in runpy.run_path(str(write(tmp_path / "sample.py", sample))).values():
            if isinstance(value, type) and issubclass(value, Tracker) and not inspect.isabstract(value):
                check_tracker(value)
