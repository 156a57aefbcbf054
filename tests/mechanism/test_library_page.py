import re

from tests.paths import CHECKOUT


def test_the_library_pages_examples_run_in_order():
    page = (CHECKOUT / "docs" / "library.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
