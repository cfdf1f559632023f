import re

from tests.web.cast import TEXT, ok


def test_a_byline_is_only_what_was_typed(owner, study, anonymous):
    owner.share(visibility="public")
    assert "By " not in ok(anonymous.page()) + ok(anonymous.page("/export.txt"))
    owner.save(TEXT.replace("title:", "author: Ann <b>\ntitle:"))
    assert "By Ann &lt;b&gt;" in ok(anonymous.page())
    assert re.search(r"By Ann <b> · \d+ \w+ \d{4}\n", ok(anonymous.page("/export.txt")))
