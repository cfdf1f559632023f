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


def test_only_members_get_the_lines_of_a_stray_row(owner, anonymous):
    owner.upload("test,config,qps\nx,old,400\ny,old,7\nx,secret,7\ny,secret,7\nx,old,4321\n")
    owner.save(BLOCK.format("compare: config\nshow: [ratios]\nrename: {secret: new}"))
    owner.share(visibility="public")
    assert "lines 2 and 6" in ok(owner.page())
    answers = [
        *(anonymous.page(end) for end in ("", "/tables/main/figure?main.base=new", "/tables/main/cells/4")),
        *(anonymous.api("GET", f"{REPORT}/tables/main{end}") for end in ("", "?check=1")),
    ]
    assert all(b"rows have one key" in answer.content for answer in answers[:1] + answers[2:])
    for text in (b"lines 2", b"secret", b"4321", b"4,321", b'_value":7'):
        assert not any(text in answer.content for answer in answers)
