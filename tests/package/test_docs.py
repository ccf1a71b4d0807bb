import re

import pytest

from support.assets import CHECKOUT

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
GUIDES = [page for page in PAGES if page.parent.name == "guides"]


def examples(page):
    """A page whose first example begins with an import needs nothing of the reader's."""
    found = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
    return found if found and found[0].startswith(("import ", "from ")) else []


WITH_EXAMPLES = [
    pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name == "street-scene.md"))
    for page in PAGES
    if examples(page)
]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(scene, page):
    exec("\n".join(examples(page)), {})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def page_id(page):
    return page.relative_to(CHECKOUT).as_posix()


@pytest.mark.parametrize("page", GUIDES, ids=page_id)
def test_a_guide_is_short_and_has_a_picture(page):
    text = page.read_text("utf-8")
    assert len(text.split()) <= 1000
    assert re.search(r"!\[.+\]\(", text)


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^):]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
