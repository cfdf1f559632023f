import json
import subprocess
import sys

import pytest

from benchsite.cli import main
from tests.exports.exporting import FRONT, ROWS, TABLE, write_report


@pytest.fixture
def render(capsys):
    def run(*arguments):
        return main(["render", *map(str, arguments)]), *capsys.readouterr()

    return run


def test_it_needs_no_django_and_no_matplotlib_for_text(tmp_path):
    code = "import sys; from benchsite.cli import main; main(sys.argv[1:]); "
    code += "sys.exit(bool({'django', 'matplotlib'} & sys.modules.keys()))"
    done = subprocess.run([sys.executable, "-c", code, "render", write_report(tmp_path)], capture_output=True)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, b"A study")


def test_the_name_of_the_output_gives_the_format(tmp_path, render):
    assert render(write_report(tmp_path), "-o", tmp_path / "a.blog.html") == (0, "", "")
    assert '<table style="' in (tmp_path / "a.blog.html").read_text()


def test_params_can_be_given(tmp_path, render):
    path = write_report(
        tmp_path, TABLE.replace("old", "$base"), front=FRONT.replace("data", "params: {base: old}\ndata")
    )
    cells = json.loads(render(path, "--to", "json", "--param", "base=new")[1])["tables"]["main"]["cells"]
    assert [cell["value"] for cell in cells if cell["kind"] == "ratio"] == [1.5, 50 / 60]


def test_a_copy_of_a_file_counts_once(tmp_path, render):
    (tmp_path / "same.csv").write_text(ROWS)
    _, out, _ = render(write_report(tmp_path), "--to", "json")
    assert {cell["n"] for cell in json.loads(out)["tables"]["main"]["cells"]} == {1}
    assert "has the same rows as another file, and counts once" in out


def test_a_number_that_is_not_there_fails_the_command_and_not_the_rest(tmp_path, render):
    status, out, err = render(write_report(tmp_path, "{{ main[test=none] }}\n\n" + TABLE))
    assert (status, "1.20 ▲" in out) == (2, True)
    assert err.startswith(f"{tmp_path}/report.md:6: ")


@pytest.mark.parametrize(
    ("written", "arguments", "message"),
    [
        ({"text": TABLE.replace("config", "confg")}, ["report.md"], "report.md:9: no dimension `confg`"),
        ({"front": ""}, ["report.md"], "report.md: the front matter lists no files under `data.runs`"),
        ({"rows": "test,qps\nscan,12,5\n"}, ["report.md"], "runs.csv:2: "),
        ({}, ["none.md"], "none.md: No such file"),
        ({}, ["none.zip"], "none.zip: No such file"),
        ({}, ["report.md", "-o", "report.md"], "report.md is the report itself"),
        ({}, ["report.md", "-o", "out.pdf"], "the name out.pdf does not say which format"),
        ({}, ["report.md", "--param", "base"], "--param takes NAME=VALUE"),
    ],
)
def test_mistakes(tmp_path, monkeypatch, render, written, arguments, message):
    write_report(tmp_path, **written)
    monkeypatch.chdir(tmp_path)
    status, out, err = render(*arguments)
    assert (status, out, err[: len(message)]) == (2, "", message)


def test_a_list_of_uploads_cannot_name_a_file_outside_its_folder(tmp_path, render):
    listed = {"title": "T", "params": {}, "datasets": {}, "attachments": {"a.png": "../secret"}}
    (tmp_path / "report.uploads.json").write_text(json.dumps(listed))
    status, _, err = render(write_report(tmp_path))
    assert (status, "must stay inside" in err) == (2, True)
