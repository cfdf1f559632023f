from results import storage
from results.formats.rows import optional_columns
from results.models import Upload
from tests.analysis.test_processes import go, runs
from tests.web.cast import ok

TEXT = "```table\nid: main\nfrom: runs\nmetrics: [ns/op]\ncompare: {along: side, base: old}\n```"


def test_an_upload_of_the_first_release_is_one_process_beside_a_new_one(owner):
    owner.upload(go(runs(1, 1, 1)), "name=old.txt&label=side=old")
    old = Upload.objects.get()
    frame = storage.frame_of(old.rows.data)
    old.rows.data = storage.packed_rows(frame.drop(optional_columns(frame)))
    del old.shape["optional_columns"]
    old.rows.save()
    old.save()
    owner.upload(go(runs(2, 1, 1)), "name=new.txt&label=side=new")
    owner.save(TEXT)
    assert [(cell["n"], cell["processes"]) for cell in owner.cells()] == [(10, 1)] * 3
    assert "Verdicts rest on 1 process a side" in ok(owner.page())
