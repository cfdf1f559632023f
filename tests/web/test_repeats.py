from tests.web.cast import REPORT, ok

BLOCK = "```table\nid: main\nfrom: runs\n{}\n```\n"


def test_only_members_learn_which_files_are_not_repeats(owner, anonymous):
    for server, qps in (("mysql57", 1000), ("mysql80", 10)):
        owner.upload(f"test,qps\nscan,{qps}\n", f"name={server}/r.csv")
    fine = BLOCK.format("repeats: [file]").replace("main", "pooled")
    owner.save(BLOCK.format("") + fine + "\n{{ main[test=scan] }}\n")
    owner.share(visibility="public")
    assert all(text in ok(owner.page()) for text in ("mysql57/r.csv", "cols: [file]", "repeats: [file]"))
    assert round(anonymous.cells("pooled")[0]["value"]) == 100
    answers = [
        anonymous.page(),
        *(anonymous.api("GET", REPORT + end) for end in ("", "/tables/main", "/tables/pooled")),
    ]
    assert not any(b"mysql" in answer.content for answer in answers)
    owner.save(BLOCK.format("cols: [file]"))
    assert [cell["value"] for cell in owner.cells()] == [1000, 10]
