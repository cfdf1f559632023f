"""A project, out to an archive and back in beside itself."""

import hashlib
import io
import json
from zipfile import ZipFile

import pytest
from django.apps import apps

from benchsite.accounts.models import Project, Token, User
from benchsite.archive.contents import INDEX, KINDS
from benchsite.archive.importing import import_archive
from benchsite.archive.reading import ArchiveError
from reports.comments.models import Lock
from reports.models import Link, Report
from results.models import Blob, Dataset
from results.snapshots import snapshot, upload_ids
from tests.running import CHECKOUT
from tests.web import nights
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, SCAN_RATIO, TEXT, Person, ok, run_jobs

COPY = "/projects/copy/reports/study"
WITH_CONFIG = TEXT + "\n[config](my.cnf)\n"


@pytest.fixture
def history(owner, member):
    """Something of every kind. Members see `scan` at 1.5, and the public still at 0.97."""
    member("viewer")
    folder = {"mistake.csv": b"test,config,qps\nsort,old,1\n", "my.cnf": b"sync_binlog = 1\n"}
    mistake = ok(owner.send(zipped(folder), "name=mistake.zip&fact=kernel=6.1"), 201)
    ok(owner.api("DELETE", f"{PROJECT}/datasets/runs/uploads/{mistake['id']}"), 204)
    ok(owner.api("PUT", f"{REPORT}/attachments/my.cnf", "threads = 8"), 201)
    owner.send(query="name=results.csv&batch=b")
    owner.save(WITH_CONFIG, "?batch=b")
    owner.comment("Only for us")
    shared = owner.share(visibility="public")["shared_revision"]
    thread = owner.comment("Why?", anchor=SCAN_RATIO)
    reply = {"body": "Because", "parent": thread["comments"][0]["id"]}
    ok(Person("reader").api("POST", f"{REPORT}/threads/{thread['id']}/comments", reply), 201)
    owner.link_holder("comment").comment("From a guest", name="Guest")
    ok(owner.api("PUT", f"{REPORT}/people/reader", {"role": "view"}))
    for old, new in (("study", "draft"), ("draft", "study")):
        ok(owner.api("PATCH", f"{PROJECT}/reports/{old}", {"slug": new}))
    Lock.objects.create(report=Report.objects.get(slug="study"))
    ok(owner.api("PUT", f"{PROJECT}/reports/binned", TEXT), 201)
    ok(owner.api("DELETE", f"{PROJECT}/reports/binned"), 204)
    owner.send(RESULTS.replace("97", "150"), "name=results.csv&batch=b")
    owner.save(WITH_CONFIG, "?batch=b&visibility=private")
    owner.share(visibility="public", revision=shared)
    run_jobs()


def with_a_finding(owner):
    nights.send_rows(owner, nights.rows(range(8)) + nights.rows(range(8, 12), scan=2))
    path = f"{PROJECT}/findings/{nights.findings(owner)[0]['id']}"
    ok(
        owner.api(
            "PATCH", path, {"state": "confirmed", "assignee": "owner", "link": "https://bugs.example/7"}
        )
    )
    ok(owner.api("POST", f"{path}/comments", {"body": "The new lock"}), 201)
    ok(owner.api("POST", f"{nights.NIGHTLY}/notes", {"run": nights.commit(8), "text": "New kernel"}), 201)


def exported(person, project=PROJECT):
    response = person.api("GET", f"{project}/archive.zip")
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def imported(data, name="copy", **accounts):
    return import_archive(io.BytesIO(data), name, accounts)


def members_of(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def records(members, kind):
    return [json.loads(line) for line in members[f"records/{kind}.jsonl"].splitlines()]


def zipped(members, *, checksums=False):
    if checksums:
        sums = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
        members = members | {INDEX: json.dumps(json.loads(members[INDEX]) | {"sha256": sums})}
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def scan(person, report=COPY, query=""):
    cells = ok(person.api("GET", f"{report}/tables/main?wait=0&{query}"))["cells"]
    return next(cell["value"] for cell in cells if cell["kind"] == "ratio" and cell["dims"]["test"] == "scan")


# Models that are no kind of record, each with the reason.
IN_ANOTHER_FORM = {
    "accounts.User": "in people.jsonl, without password, address or rights",
    "results.Blob": "as plain files",
}
LEFT_OUT = {
    "accounts.Token": "a secret",
    "accounts.Submission": "a secret",
    "accounts.SignInLink": "a secret",
    "accounts.ResetLink": "a secret",
    "accounts.ResetRequest": "a person's own",
    "accounts.AddressChange": "a person's own",
    "accounts.Identity": "a way to sign in to one site",
    "invitations.Invitation": "a secret",
    "sessions.Session": "a secret",
    "comments.Mailbox": "a person's own",
    "comments.Notification": "a person's own",
    "alerts.Watch": "a person's own",
    **dict.fromkeys(("alerts.Webhook", "alerts.Delivery"), "a secret"),
    "results.Batch": "not yet published",
    "results.StagedFile": "not yet published",
    **dict.fromkeys(("reports.Preview", "reports.PreviewResult"), "made again"),
    **dict.fromkeys(("reports.Export", "reports.ExportPiece"), "made again"),
    "reports.StoredArticle": "made again",
    "jobs.Job": "queued again on import",
    "operation.SigningKey": "a secret",
    "operation.Tally": "the site's own",
    "finding.SearchEntry": "made again on import",
    **dict.fromkeys(("history.Run", "history.RunUpload", "history.Series", "history.Change"), "made again"),
    "accounts.User_groups": "unused",
    "accounts.User_user_permissions": "unused",
    "auth.Group": "unused",
    "auth.Group_permissions": "unused",
    "auth.Permission": "unused",
    "contenttypes.ContentType": "unused",
}


def test_every_model_is_exported_or_left_out_for_a_reason():
    listed = [*(kind.model._meta.label for kind in KINDS), *IN_ANOTHER_FORM, *LEFT_OUT]
    assert sorted(model._meta.label for model in apps.get_models(include_auto_created=True)) == sorted(listed)


def test_every_column_is_exported_or_left_out_and_the_manual_names_it():
    manual = (CHECKOUT / "docs/project-archive.md").read_text()
    for kind in KINDS:
        exported_columns = {*kind.columns.split(), *kind.files}
        columns = {field.name for field in kind.model._meta.concrete_fields}
        assert columns == {"id", *exported_columns, *kind.left_out.split()}, kind.name
        row = manual.partition(f"\n| `{kind.name}` |")[2].partition("\n")[0]
        assert {column for column in exported_columns if f"`{column}`" not in row} == set(), kind.name


@pytest.mark.each_database
def test_every_value_survives_the_round_trip(owner, history):
    with_a_finding(owner)
    data = exported(owner)
    imported(data)
    before, after = members_of(data), members_of(exported(owner, "/projects/copy"))

    def comparable(members, kind):
        """Ids differ, so each is given as its row's place."""
        kinds = {each.model: each.name for each in KINDS} | {User: "people"}
        for record in records(members, kind.name):
            for column in kind.columns.split():
                if (model := kind.model._meta.get_field(column).related_model) and record[column]:
                    record[column] = [each["id"] for each in records(members, kinds[model])].index(
                        record[column]
                    )
            record |= {column: members.get(record[column]) for column in kind.files}
            meant_to_differ = {
                "project": ["slug"],
                "datasets": ["sequence"],
                "former_names": ["project"],
                "links": ["revoked_at"],
                "revisions": ["inputs", "attachments"],
            }.get(kind.name, [])
            yield {name: value for name, value in record.items() if name not in ("id", *meant_to_differ)}

    for kind in KINDS:
        assert list(comparable(after, kind)) == list(comparable(before, kind)) != [], kind.name


def test_a_finding_is_found_again_in_the_copy_with_its_triage(owner):
    with_a_finding(owner)
    imported(exported(owner))
    run_jobs()
    [copy], [first] = ok(owner.api("GET", "/projects/copy/findings"))["results"], nights.findings(owner)
    assert copy | {"id": first["id"], "url": first["url"]} == first


def test_each_reader_sees_in_the_copy_what_they_saw_before(owner, anonymous, history):
    outcome = imported(exported(owner))
    assert [match.is_new for match in outcome.people] == [False] * 3
    assert (scan(owner), scan(owner, query="revision=1"), scan(anonymous)) == (1.5, 0.97, 0.97)
    threads = ok(anonymous.api("GET", f"{COPY}/threads"))["results"]
    assert [[each["body"] for each in thread["comments"]] for thread in threads] == [
        ["Why?", "Because"],
        ["From a guest"],
    ]
    assert anonymous.api("GET", "/projects/copy/reports/runs-overview").status_code == 404
    assert ok(anonymous.api("GET", "/projects/copy/reports/draft"))["slug"] == "study"


@pytest.mark.each_database
def test_ids_inside_json_point_at_the_copys_own_rows(owner, history):
    project = imported(exported(owner)).project
    report = project.reports.get(slug="study")
    for revision in report.revisions.all():
        assert (
            set()
            < set(upload_ids(revision.inputs["runs"]))
            <= {each.pk for each in project.datasets.get().uploads.all()}
        )
    assert report.newest.attachments["my.cnf"]["id"] == report.attachments.get().pk
    assert ok(owner.api("PUT", COPY, WITH_CONFIG))["revision"] == report.newest.number


def test_work_that_was_waiting_is_done_after_the_import(owner, study):
    ok(owner.send(RESULTS.replace("97", "150")), 201)
    ok(owner.api("PUT", REPORT, TEXT + "\nMore.\n"))
    data = exported(owner)
    run_jobs()
    project = imported(data).project
    run_jobs()
    assert not project.reports.filter(stale=True).exists()
    assert scan(owner) == 1.5


def test_originals_are_plain_files_under_safe_names(owner):
    upload = owner.upload(query="name=../../odd name.csv")
    assert members_of(exported(owner))[f"uploads/{upload['id']}/odd_name.csv"] == RESULTS.encode()
    assert ok(owner.api("GET", f"{DATASET}/uploads"))["results"][0]["name"] == "../../odd name.csv"


def test_it_holds_no_secret_and_nothing_of_another_project(owner, outsider, history):
    outsider.upload(RESULTS.replace("scan", "unreleased"), dataset="/projects/theirs/datasets/runs")
    owner.user.set_password("a password")
    owner.user.email = "owner@example.org"
    owner.user.save()
    data = exported(owner)
    everything = b"".join(members_of(data).values())
    digests = [each.digest for model in (Token, Link) for each in model.objects.all()]
    for secret in (owner.user.password, owner.user.email, "unreleased", "outsider", *digests):
        assert secret.encode() not in everything
    assert imported(data).ended_links == 1
    assert not Report.objects.get(project__slug="copy", slug="study").live_links.exists()


def test_a_namesake_gets_the_project_only_when_told(owner, study):
    data = exported(owner)
    User.objects.filter(username="owner").update(username="left")
    namesake = Person("owner")
    with pytest.raises(ArchiveError, match="named like `owner`"):
        imported(data)
    [match] = imported(data, owner="newcomer").people
    assert (match.is_new, match.account.has_usable_password()) == (True, False)
    assert namesake.api("GET", COPY).status_code == 404
    imported(data, "theirs", owner="owner")
    assert scan(namesake, "/projects/theirs/reports/study") == 0.97


@pytest.mark.each_database
def test_whatever_is_refused_leaves_nothing_behind(owner, history):
    data = exported(owner)
    members = members_of(data)
    original, rows = (records(members, "uploads")[0][column] for column in ("original", "rows"))
    revisions = [each["id"] for each in records(members, "revisions")]

    def edited(kind, **changes):
        lines = "".join(json.dumps(each | changes) + "\n" for each in records(members, kind))
        return zipped(members | {f"records/{kind}.jsonl": lines.encode()}, checksums=True)

    refusals = [
        ("not a zip", data[: len(data) // 2]),
        ("not an archive of a project", zipped({"report.md": "# A report"})),
        ("version 4", zipped(members | {INDEX: members[INDEX].replace(b'"version": 3', b'"version": 4')})),
        ("is missing", zipped({name: each for name, each in members.items() if name != original})),
        ("checksum", zipped(members | {"records/comments.jsonl": b""})),
        ("not the one that was uploaded", zipped(members | {original: b"a,b"}, checksums=True)),
        ("uploads.jsonl:1", zipped(members | {rows: b"not Parquet"}, checksums=True)),
        ("no upload 999", edited("revisions", inputs={"runs": {"uploads": [999]}})),
        ("no dataset 999", edited("revisions", inputs={"runs": {"dataset": 999, "sequence": 1}})),
        ("a table or an error", edited("blocks", table=None)),
        ("no thread 999", edited("comments", thread=999)),
        ("another report", edited("reports", pinned=revisions[0])),
        ("cannot be `everyone`", edited("reports", visibility="everyone")),
        ("reports.jsonl:2", edited("reports", slug="same")),
        ("no owner", edited("members", role="viewer")),
    ]
    counts = [model.objects.count() for model in (Project, User, Blob)]
    for message, damaged in refusals:
        with pytest.raises(ArchiveError, match=message):
            imported(damaged, reader="newcomer")
    for message, name, accounts in [
        ("already a project `perf`", None, {}),
        ("not a name", "a/b", {}),
        ("no person in the archive `nobody`", "copy", {"nobody": "owner"}),
        ("share one account", "copy", {"reader": "owner"}),
    ]:
        with pytest.raises(ArchiveError, match=message):
            imported(data, name, **accounts)
    assert [model.objects.count() for model in (Project, User, Blob)] == counts


def as_version_2(owner):
    """Each revision lists its uploads, and each block has its own table."""
    members = members_of(exported(owner))
    tables = {each["id"]: each for each in records(members, "tables")}
    revisions = records(members, "revisions")
    for taken in (taken for each in revisions for taken in each["inputs"].values()):
        taken["uploads"] = upload_ids(taken)
        taken.pop("dataset", None), taken.pop("sequence", None)
    then = {
        "revisions": revisions,
        "tables": [tables[each.pop("table")] | each for each in records(members, "blocks")],
        "datasets": records(members, "datasets"),
        "uploads": records(members, "uploads"),
    }
    for kind, rows in then.items():
        rows = [{key: each[key] for key in each.keys() - {"sequence", "changed", "arrived"}} for each in rows]
        members[f"records/{kind}.jsonl"] = "".join(json.dumps(each) + "\n" for each in rows).encode()
    del members["records/blocks.jsonl"], members["records/periods.jsonl"]
    return members | {INDEX: members[INDEX].replace(b'"version": 3', b'"version": 2')}


def test_version_2_opens_whole_and_takes_more_data(owner, anonymous, history):
    imported(zipped(as_version_2(owner), checksums=True))
    assert (scan(owner), scan(owner, query="revision=1"), scan(anonymous)) == (1.5, 0.97, 0.97)
    owner.upload("test,config,qps\nsort,old,1\nsort,new,2\n", "name=more.csv", "/projects/copy/datasets/runs")
    copy = Dataset.objects.get(project__slug="copy")
    assert upload_ids(snapshot(copy)) == sorted(each.pk for each in copy.current_uploads)


def test_version_1_names_its_published_files_and_former_names_otherwise(owner, history):
    members = as_version_2(owner)
    [file], uploads = records(members, "published_files"), records(members, "uploads")
    [upload] = [each for each in uploads if not each["replaced_at"]]
    then = {
        "published_files": [
            {"id": number, "report": file["report"], "dataset": upload["dataset"], "identity": identity}
            for number, identity in enumerate([upload["identity"], "of a copy"])
        ],
        "former_names": [
            {"id": number, "report": file["report"], "project": project, "slug": slug}
            for number, (project, slug) in enumerate(
                [("perf", "draft"), ("first", "study"), ("first", "draft")]
            )
        ],
    }
    members |= {
        f"records/{kind}.jsonl": "".join(json.dumps(each) + "\n" for each in rows).encode()
        for kind, rows in then.items()
    }
    members[INDEX] = members[INDEX].replace(b'"version": 2', b'"version": 1')
    project = imported(zipped(members, checksums=True)).project
    assert {each.slug: each.target.slug for each in project.former_names.all()} == {
        "draft": "study",
        "first": "copy",
    }
    assert [each.sha256 for each in project.reports.get(slug="study").files.all()] == [upload["sha256"]]
