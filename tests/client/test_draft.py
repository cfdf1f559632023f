import zipfile

import pytest


@pytest.fixture(autouse=True)
def results(write):
    for build, qps in (("old", 100), ("new", 125)):
        write(f"my [1] runs/{build}/out.csv", f"test,qps\nscan,{qps}\nget,{qps * 3}\n")


@pytest.mark.parametrize("output", ["report.md", "docs/report.md", "my [1] runs/notes.md"])
def test_a_draft_renders_as_it_stands_from_anywhere(cli, write, output):
    write("docs/index.md", "")
    assert cli("draft", "my [1] runs", "-o", output)[:3] == (0, "", "")
    rendered = cli("render", output)
    assert (rendered.status, "new / old" in rendered.out, "is 1.25" in rendered.out) == (
        0,
        True,
        True,
    )


def test_render_takes_results_in_place_of_a_report(cli, write, tmp_path):
    write("r.md", cli("draft", "my [1] runs").out)
    assert cli("render", "my [1] runs").out == cli("render", "r.md").out
    with zipfile.ZipFile("runs.zip", "w") as archive:
        for path in tmp_path.rglob("*.csv"):
            archive.write(path, path.relative_to(tmp_path))
    for paths in (["runs.zip"], ["my [1] runs/old/out.csv", "my [1] runs/new/out.csv"]):
        assert "is 1.25" in cli("render", *paths).out


def test_read_options_go_into_the_draft(cli, write):
    write("r.md", cli("draft", "my [1] runs", "--paths", "{kernel}/*", "--better", "qps=lower").out)
    assert "lower is better" in cli("render", "r.md").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["draft", "nothing"], "no such file"),
        (["draft", ".", "-o", "my [1] runs/old/out.csv"], "already there"),
    ],
)
def test_mistakes(cli, arguments, message):
    outcome = cli(*arguments)
    assert (outcome.status, message in outcome.err) == (2, True)
