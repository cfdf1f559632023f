"""Which files a folder or a glob stands for."""

import json
import os
import sys
from pathlib import Path

import pytest

from results.formats import globs
from tests.client.test_with_a_site import oldest_python
from tests.running import run

TOP, DEEP, LINKED = "runs/a.csv", "runs/deep/er/b.csv", "runs/linked/c.csv"
FOUND = {
    "runs/**": [TOP, DEEP, LINKED],
    "runs/**/*.csv": [TOP, DEEP, LINKED],
    "./runs/**/**/*": [TOP, DEEP, LINKED],
    "runs/*": [TOP],
    "runs/*/*.csv": [LINKED],
    "runs/**/er/[ab].csv": [DEEP],
    "elsewhere/../runs/a.csv": ["elsewhere/../runs/a.csv"],
}


@pytest.fixture
def runs(write, tmp_path):
    for place, name in enumerate([TOP, DEEP, "elsewhere/c.csv", "runs/.git/objects/d.csv"]):
        write(name, f"test,qps\n{Path(name).stem},{100 + place}\n")
    (tmp_path / "runs/linked").symlink_to("../elsewhere")
    return tmp_path / "runs"


def test_globs_give_the_same_files_on_the_oldest_python(runs):
    script = f"""
import json, pathlib, runpy
match, folder = runpy.run_path({globs.__file__!r})["matching_files"], pathlib.Path({str(runs.parent)!r})
print(json.dumps({{g: [str(p.relative_to(folder)) for p in match(folder, g, {{}})] for g in {list(FOUND)}}}))
"""
    for python in {sys.executable, oldest_python() or sys.executable}:
        assert json.loads(run(python, "-I", "-S", "-c", script)) == FOUND


@pytest.mark.parametrize("glob", ["/etc/*", "", ".", "runs/**.csv", "runs", "runs/*.txt", "a\0"])
def test_a_glob_that_gives_no_file_is_refused(runs, glob):
    with pytest.raises(globs.GlobError):
        globs.matching_files(runs.parent, glob, {})


def test_a_folder_and_a_report_read_linked_folders_and_say_what_they_leave_out(runs, cli, write):
    (runs / "deep/loop").symlink_to("..")
    (runs / "up").symlink_to("..")
    (runs / "gone").symlink_to("nowhere")
    (runs / "itself").symlink_to("itself")
    os.mkfifo(runs / "pipe")
    write("report.md", "---\ndata: {d: {files: runs/**}}\n---\n```table\nfrom: d\n```\n")
    for outcome in (cli("read", "runs"), cli("render", "report.md")):
        assert (outcome.status, [str(value) in outcome.out for value in range(100, 104)]) == (
            0,
            [True, True, True, False],
        )
        said = [line for line in outcome.err.splitlines() if "skipped" in line]
        names = ["runs/deep/loop", "runs/gone", "runs/itself", "runs/pipe", "runs/up"]
        assert ([name in "".join(said) for name in names], len(said)) == ([True] * 5, 3)


def test_an_upload_is_traced_to_the_glob_that_lists_it():
    listed = ["runs/**/*.csv", "./runs/new.csv.gz", "old/all.tar.gz", "../up/*.txt", "gone.csv"]
    uploads = ["runs/a.csv", "runs/x/y/a.csv", "runs/new.csv", "old/in/a.csv", "../up/a.txt", "other.csv"]
    assert globs.indexes_in_list(listed, uploads) == ([0, 0, 1, 2, 3, 5], ["gone.csv"])
