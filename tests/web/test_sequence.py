"""Each change to what counts in a dataset has a number."""

import io

from benchsite.archive.importing import import_archive
from results import storage
from results.formats.shape import Shape
from results.models import Dataset
from tests.web.cast import DATASET, PROJECT, ok
from tests.web.test_corrections import at, log, restore


def test_each_change_numbers_the_uploads_that_it_touches(owner):
    seen = 0

    def news():
        nonlocal seen
        dataset = Dataset.objects.get()
        since, seen = seen, dataset.sequence
        return sorted(dataset.uploads.filter(changed__gt=since).values_list("name", flat=True))

    a, b = (ok(owner.send(log(scan), f"name={name}"), 201) for scan, name in ((1, "a.csv"), (2, "b.csv")))
    assert news() == ["a.csv", "b.csv"]
    ok(owner.send(log(1), "name=a.csv"))
    assert (news(), seen) == ([], 2)
    ok(owner.api("DELETE", at(a)), 204)
    assert news() == ["a.csv"]
    restore(owner, a)
    assert news() == ["a.csv"]
    for change in ({"excluded": True, "reason": "noisy"}, {"excluded": False}):
        ok(owner.api("PATCH", at(b), change))
        assert news() == ["b.csv"]
    ok(owner.api("PATCH", at(b), {"labels": {"host": "x"}}))
    assert news() == ["b.csv", "b.csv"]
    ok(owner.api("PATCH", DATASET, {"better": "qps=lower"}))
    assert news() == ["a.csv", "a.csv", "b.csv", "b.csv"]
    ok(owner.api("DELETE", f"{at(a)}?purge=1"), 204)
    assert seen < Dataset.objects.get().last_erasure == Dataset.objects.get().sequence

    archive = io.BytesIO(owner.api("GET", f"{PROJECT}/archive.zip").getvalue())
    copy = import_archive(archive, "copy", {"owner": "owner"}).project.datasets.get()
    rows = storage.load_uploads(copy.current_uploads.filter(changed__gt=0), Shape.from_json(copy.shape))
    assert (rows.files, rows.ids) == (["b.csv"], [copy.current_uploads.get().pk])
