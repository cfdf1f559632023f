import re

from tests.web.cast import RESULTS, TEXT, ok

SCAN = "The scan test is a little slower with the new config."
LOAD = "The load test is a little faster with the new config."


def write(owner, *paragraphs, text=TEXT):
    owner.save(text.replace("Some prose.", "\n\n".join(paragraphs)))


def subjects(person):
    return [(thread["anchor"], thread["outdated"]) for thread in person.threads()]


def test_a_thread_follows_its_paragraph_through_moves_and_small_edits(owner, study):
    write(owner, SCAN, LOAD)
    assert owner.comment(anchor={"paragraph": "scan test"})["anchor"] == {"paragraph": SCAN}
    edited = SCAN.replace("a little", "somewhat")
    write(owner, "## Moved", "New words.", LOAD, edited.replace("somewhat", "*somewhat*\n"))
    assert subjects(owner) == [({"paragraph": edited}, False)]
    page = ok(owner.page())
    [number] = re.findall(r'data-on-paragraph="(\d+)"', page)
    assert f'<p data-paragraph="{number}">The scan test' in page


def test_a_thread_does_not_jump_to_a_look_alike_and_readers_are_not_told_what_was_removed(
    owner, study, anonymous
):
    write(owner, SCAN, LOAD)
    owner.share(visibility="public")
    owner.comment(anchor={"paragraph": "scan test"})
    write(owner, LOAD)
    assert subjects(owner) == [({"paragraph": SCAN}, True)]
    assert subjects(anonymous) == [(None, True)]
    assert "slower" not in ok(anonymous.page())


def test_a_quote_must_name_one_paragraph(owner, study):
    write(owner, SCAN, LOAD)
    assert "2 paragraphs" in owner.comment(anchor={"paragraph": "new config"}, status=422)["detail"]
    assert "no such paragraph" in owner.comment(anchor={"paragraph": "absent"}, status=422)["detail"]
    for anchor in ({"paragraph": "scan", "block": "main"}, {"dims": {"test": "scan"}}):
        assert "either" in owner.comment(anchor=anchor, status=422)["detail"]


def test_the_same_words_under_two_headings_and_list_items_are_told_apart(owner, study):
    write(owner, "## Scan", "No change.", "## Load", "No change.", "- one item\n- another entry")
    for number in (1, 3):
        ok(owner.page("/threads", {"body": "Here", "paragraph": number, "revision": 2}, htmx=True))
    write(owner, "## Load", "No change.", "- another entry\n- one item", "## Scan", "No change.")
    page = ok(owner.page())
    assert re.findall(r'data-on-paragraph="(\d+)"', page) == ["0", "1"]
    assert '<li data-paragraph="1">another entry' in page


def test_readers_get_the_number_they_are_shown_and_never_the_reference(owner, study, outsider):
    renamed = TEXT.replace("id: main", "id: main\nrename: {scan: Alpha}")
    write(owner, "It is {{ main[test=scan, of=new] }} of what it was.", text=renamed)
    owner.share(visibility="public")
    owner.upload(RESULTS.replace("97", "61"))
    owner.comment(anchor={"paragraph": "It is 0.61"}, audience="readers")
    assert subjects(outsider) == [({"paragraph": "It is 0.97 of what it was."}, False)]
    for hidden in ("test=scan", "0.61"):
        outsider.comment(anchor={"paragraph": hidden}, status=422)
