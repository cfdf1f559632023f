"""A metric with a unit in one upload and none in another."""

import io
import zipfile
from importlib import import_module

import pytest
from django.apps import apps

from results.models import Dataset
from tests.web.cast import DATASET, ok, run_jobs

BARE, STATED = "test,build,latency\nscan,old,10\n", "test,build,latency (s)\nscan,new,0.02\n"


def send(person, name, text, query=""):
    return person.api("POST", f"{DATASET}/uploads?name={name}{query}", text.encode())


def stored(response):
    return ok(response, 201)


def ratios(person):
    run_jobs()
    cells = ok(person.api("GET", "/projects/perf/reports/runs-overview/tables/latency"))["cells"]
    return [cell["value"] for cell in cells if cell["kind"] == "ratio"]


def test_a_file_with_no_unit_never_takes_another_files(owner):
    stored(send(owner, "b.csv", STATED))
    refused = send(owner, "a.csv", BARE)
    assert refused.status_code == 422
    assert all(words in refused.text for words in ("no unit in `a.csv`", "`b.csv`", "`unit=latency="))
    stored(send(owner, "a.csv", BARE, "&unit=latency=ms"))
    assert ratios(owner) in ([2], [0.5])
    assert stored(send(owner, "c.csv", BARE.replace("scan", "load")))["metrics"][0]["unit"] == "ms"


@pytest.mark.parametrize(
    "cure",
    [
        lambda person: person.api("PATCH", DATASET, {"unit": {"latency": "ms"}}),
        lambda person: send(person, "a.csv", BARE, "&unit=latency=ms"),
        lambda person: send(person, "a.csv", BARE.replace("latency", "latency (ms)")),
    ],
)
def test_a_dataset_that_holds_a_file_with_no_unit_has_a_way_out(owner, cure):
    stored(send(owner, "a.csv", BARE))
    refused = send(owner, "b.csv", STATED)
    assert (refused.status_code, "upload `a.csv` again" in refused.text) == (422, True)
    assert cure(owner).status_code in (200, 201)
    stored(send(owner, "b.csv", STATED))
    assert ratios(owner) in ([2], [0.5])


def test_a_mix_that_an_earlier_release_stored_still_opens_and_can_be_corrected(owner, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("results.uploads.find_unit_gap", lambda *files: None)
        stored(send(owner, "a.csv", BARE))
        stored(send(owner, "b.csv", STATED))
    assert len(ratios(owner)) == 1
    ok(owner.api("PATCH", DATASET, {"unit": {"latency": "ms"}}))
    assert ratios(owner) in ([2], [0.5])


def test_a_unit_that_was_given_to_an_earlier_release_is_still_remembered(owner):
    stored(send(owner, "a.csv", BARE, "&unit=Latency=msec"))
    memory = Dataset.objects.get().memory
    del memory["units"]
    Dataset.objects.update(memory=memory)
    import_module("results.migrations.0004_given_units").remember_given_units(apps, None)
    assert stored(send(owner, "c.csv", BARE.replace("scan", "load")))["metrics"][0]["unit"] == "ms"


def test_one_call_with_both_files_stores_neither(owner):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("a.csv", BARE)
        files.writestr("b.csv", STATED)
    refused = owner.api("POST", f"{DATASET}/uploads?name=runs.zip", archive.getvalue())
    assert (refused.status_code, "no unit in `a.csv`" in refused.text) == (422, True)
    assert not Dataset.objects.exists()
