"""`benchsite read`."""

import io
import json
import subprocess
import sys

import pytest

from benchsite.cli import main
from tests.formats.reading import FIXTURES

DATA = "test,threads,qps\nscan,1,50\nscan,8,310.5\n"
# Parquet is read as a CSV, by a process that is slow to start.
SAMPLES = sorted(
    path for path in FIXTURES.parent.glob("*/[!.]*") if path.name != "README.md" and path.suffix != ".parquet"
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(DATA)
    return lambda *arguments: (main(["read", *map(str, arguments)]), *capsys.readouterr())


def test_text(run):
    status, out, err = run("a.csv")
    assert (status, err) == (0, "")
    assert "qps (1/s, higher is better)" in out
    assert out.splitlines()[-1].split() == ["scan", "8", "310.5"]


def test_csv(run):
    assert run("a.csv", "--to", "csv") == (0, "test,threads,qps (1/s)\nscan,1,50\nscan,8,310.5\n", "")


def test_json_with_options(run):
    understood = json.loads(run("a.csv", "--to", "json", "--label", "kernel=4.10")[1])
    assert understood["metrics"] == [{"name": "qps", "unit": "1/s", "better": "higher"}]
    dims = {"test": "scan", "threads": "1", "kernel": "4.10"}
    assert understood["rows"][0] == {"dims": dims, "values": {"qps": 50}, "line": 2}


def test_a_folder(run, tmp_path):
    for name, text in (("old/r.csv", DATA), ("new/r.csv", DATA), ("new/empty.log", "")):
        path = tmp_path / "runs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    status, out, err = run("runs", "--to", "csv", "--extract", r"path=runs/(?P<build>\w+)/")
    assert (status, err) == (0, "skipped: runs/new/empty.log: the file is empty\n")
    assert out.splitlines()[:2] == ["file,test,threads,build,qps (1/s)", "runs/new/r.csv,scan,1,new,50"]


def test_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(DATA.encode("utf-16"))))
    assert run("-", "--to", "csv") == run("a.csv", "--to", "csv")


def test_bad_input_names_its_file_and_line(run, tmp_path):
    (tmp_path / "bad.csv").write_text(DATA + "scan,16,abc\n")
    status, out, err = run("bad.csv")
    assert (status, out) == (2, "")
    assert err.startswith("bad.csv:4: `abc` is not a number")
    assert run("absent.csv") == (2, "", "absent.csv: No such file or directory\n")


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("cell", ["5", "\x1b]0;x\x07"])
def test_a_file_cannot_drive_the_terminal(run, tmp_path, form, cell):
    (tmp_path / "a.csv").write_text(DATA * 9 + f"up\x1b]0;t\x9b2J,1,{cell}\n", encoding="utf-8")
    _, out, err = run("a.csv", "--to", form)
    assert out + err
    assert not set(out + err) & set("\x1b\x07\x9b")


def test_csv_is_escaped_only_for_a_terminal(run, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text(DATA + "up\x1b]0;t,1,5\n")
    assert "up\x1b]0;t" in run("a.csv", "--to", "csv")[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "up\\x1b]0;t" in run("a.csv", "--to", "csv")[1]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_csv_reads_back_to_the_same_rows(run, tmp_path, sample):
    def rows(path):
        understood = json.loads(run(path, "--to", "json")[1])
        return [
            [
                {name.lower(): cell for name, cell in row.get(part, {}).items() if name != "failed"}
                for part in ("dims", "values", "notes")
            ]
            + [row.get("failed")]
            for row in understood["rows"]
        ]

    (tmp_path / "export.csv").write_text(run(sample, "--to", "csv")[1], encoding="utf-8")
    assert rows("export.csv") == rows(sample)


def test_roles_that_would_be_guessed_otherwise_are_marked(run):
    out = run("a.csv", "--to", "csv", "--notes", "test", "--metrics", "threads")[1]
    assert out.splitlines()[0] == "test [note],threads [metric],qps (1/s)"


def test_django_is_not_imported(tmp_path):
    (tmp_path / "a.csv").write_text(DATA)
    script = "import sys; from benchsite.cli import main; main(sys.argv[1:]); print('django' in sys.modules)"
    command = [sys.executable, "-c", script, "read", tmp_path / "a.csv"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith(
        "310.5\nFalse\n"
    )
