"""The API of runs, notes and findings."""

from collections.abc import Callable, Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import get_project, signed_in
from benchsite.accounts.models import Role, Scope, Token
from benchsite.accounts.resending import fingerprint
from benchsite.web.api import Endpoint, PageQuery, first_page, page, page_of
from benchsite.web.bodies import body_of
from benchsite.web.errors import RefusedError
from benchsite.web.waiting import pauses
from reports.history import serializers as json
from reports.history import triage
from reports.history.access import find_run, get_finding, get_history, get_run, newest_runs_of
from reports.history.models import Finding, History, Run, State
from reports.history.scheduling import histories_in, is_indexed, is_judged
from reports.queries import WaitQuery
from reports.trash.api import DeletableDataset
from results.access import get_dataset, get_upload
from results.correction_api import correct_dataset

FAILED = "Judging the runs failed on the server, whose log says why. Upload again to retry."
COMPUTING = {"status": "computing"}
JUDGING = OpenApiResponse(OpenApiTypes.OBJECT, "It is still being judged")


class JudgedQuery(WaitQuery):
    wait = serializers.FloatField(default=30, min_value=0, help_text="Seconds to wait for the verdicts")


class RunQuery(JudgedQuery):
    branch = serializers.CharField(required=False)
    testbed = serializers.CharField(required=False)


class RunsQuery(RunQuery, PageQuery):
    pass


class FindingsQuery(JudgedQuery, PageQuery):
    dataset = serializers.CharField(required=False)
    state = serializers.ChoiceField(State.values, required=False)


@extend_schema(tags=["datasets"])
class HistoryDataset(DeletableDataset):
    """A dataset. It is here because it has a history's settings too."""

    @extend_schema(operation_id="get_dataset", responses=json.HistoryJson)
    def get(self, request: Request, project: str, dataset: str) -> Response:
        """A dataset's dimensions and metrics, and its settings as a history."""
        return Response(json.HistoryJson(get_dataset(request.user, project, dataset)).data)

    @extend_schema(operation_id="correct_dataset", request=OpenApiTypes.OBJECT, responses=json.HistoryJson)
    def patch(self, request: Request, project: str, dataset: str) -> Response:
        """Correct roles, units or directions: `{"dims": ["size"], "better": {"score": "higher"}}`.

        Every current upload is read again with these read options. `paths` and `extract` take the place of
        earlier ones, and are remembered for later uploads; an empty list clears them.
        It also takes a history's `main_branch` and `repository`.
        """
        found, body = get_dataset(request.user, project, dataset, Role.EDITOR), dict(body_of(request))
        own = {name: body.pop(name) for name in triage.HistorySettings().get_fields() if name in body}
        asked = triage.HistorySettings.checked(own)
        if body or not asked:
            correct_dataset(found, body, signed_in(request.user))
        if asked:
            triage.change_settings(found, asked)
        return Response(json.HistoryJson(found).data)


@extend_schema(tags=["runs"])
class Runs(Endpoint):
    @extend_schema(operation_id="list_runs", parameters=[RunsQuery], responses=page_of(json.ListedRun))
    def get(self, request: Request, project: str, dataset: str) -> Response:
        """A history's runs, newest first. One that is not judged when the wait ends is left out."""
        query = RunsQuery.pick(request.query_params)
        for _ in pauses(query.pop("wait")):
            if (history := get_history(request.user, project, dataset)).has_failed or is_judged(history):
                break
        runs, after = history.runs.listed().newest_first(), query.pop("after")
        if after:
            runs = runs.before(get_object_or_404(runs, pk=after))
        describe = json.ListedRun(context={"request": request}).to_representation
        return first_page(request, runs.filter(is_judged=True, **query), describe)


@extend_schema(tags=["runs"])
class OneRun(Endpoint):
    @extend_schema(operation_id="get_run", parameters=[RunQuery], responses={200: json.RunJson, 202: JUDGING})
    def get(self, request: Request, project: str, dataset: str, run: str) -> Response:
        """A commit's newest run, with a verdict for each series. It also takes a run's `id`."""
        query = RunQuery.pick(request.query_params)
        wait = query.pop("wait")
        runs = _judged(request, project, dataset, wait, lambda history: [find_run(history, run, **query)])
        return Response(runs[0]) if runs else Response(COMPUTING, 202)


@extend_schema(tags=["runs"])
class RunsOfUpload(Endpoint):
    @extend_schema(
        operation_id="list_runs_of_upload",
        parameters=[JudgedQuery],
        responses={200: page_of(json.RunJson), 202: JUDGING},
    )
    def get(self, request: Request, project: str, dataset: str, upload: int) -> Response:
        """The runs of the newest commit, or else date, in an upload. 422 if it is too large to judge."""

        def find(history: History) -> list[Run]:
            return newest_runs_of(history, get_upload(request.user, project, dataset, upload))

        runs = _judged(request, project, dataset, JudgedQuery.pick(request.query_params)["wait"], find)
        return Response({"results": runs, "next": None}) if runs else Response(COMPUTING, 202)


def _judged(
    request: Request,
    project: str,
    dataset: str,
    seconds: float,
    find: Callable[[History], Sequence[Run | None]],
) -> list[Any]:
    """Return runs once the uploads from before the request are in their verdicts; none if time runs out."""
    wanted = get_history(request.user, project, dataset).dataset.sequence
    for _ in pauses(seconds):
        history = get_history(request.user, project, dataset)
        if is_indexed(history, wanted):
            if not (runs := [run for run in find(history) if run and _may_read(request, run)]):
                raise RefusedError("There is no such run.", 404)
            if all(run.is_judged for run in runs):
                return [json.RunJson(run, context={"request": request}).data for run in runs]
        if history.has_failed:
            raise RefusedError(FAILED)
    return []


def _may_read(request: Request, run: Run) -> bool:
    """Hold a token that only uploads to the runs that its user has sent."""
    only_uploads = isinstance(request.auth, Token) and request.auth.scope == Scope.UPLOAD
    return not only_uploads or run.uploads.filter(upload__author=request.user.pk).exists()


@extend_schema(tags=["runs"])
class Notes(Endpoint):
    @extend_schema(operation_id="list_notes", parameters=[PageQuery], responses=page_of(json.NoteJson))
    def get(self, request: Request, project: str, dataset: str) -> Response:
        """The notes on a history's runs."""
        notes = get_dataset(request.user, project, dataset).notes.select_related("author")
        return page(request, notes, lambda each: json.NoteJson(each).data)

    @extend_schema(operation_id="add_note", request=triage.NewNote, responses={201: json.NoteJson})
    def post(self, request: Request, project: str, dataset: str) -> Response:
        """Say something of a run, such as "new kernel". Its series' charts mark it."""
        history, asked = (
            get_history(request.user, project, dataset, Role.EDITOR),
            triage.NewNote.read(request),
        )
        note = triage.add_note(get_run(history, asked.pop("run")), signed_in(request.user), **asked)
        return Response(json.NoteJson(note).data, 201)


@extend_schema(tags=["runs"])
class OneNote(Endpoint):
    @extend_schema(operation_id="delete_note", responses={204: None})
    def delete(self, request: Request, project: str, dataset: str, note: int) -> Response:
        """Delete a note."""
        get_object_or_404(get_dataset(request.user, project, dataset, Role.EDITOR).notes, pk=note).delete()
        return Response(status=204)


@extend_schema(tags=["findings"])
class Findings(Endpoint):
    @extend_schema(
        operation_id="list_findings", parameters=[FindingsQuery], responses=page_of(json.FindingSerializer)
    )
    def get(self, request: Request, project: str) -> Response:
        """The lasting changes on the main lines of a project's histories."""
        query = FindingsQuery.pick(request.query_params)
        for _ in pauses(query["wait"]):
            own = get_project(request.user, project)
            if all(history.has_failed or is_judged(history) for history in histories_in(own)):
                break
        fields = {"dataset": "dataset__slug", "state": "state"}
        given = {field: query[name] for name, field in fields.items() if name in query}
        findings = Finding.objects.filter(dataset__project=own, **given).listed().with_changes()
        return page(request, findings, lambda each: _finding_json(request, each))


@extend_schema(tags=["findings"])
class OneFinding(Endpoint):
    @extend_schema(operation_id="get_finding", responses=json.FindingSerializer)
    def get(self, request: Request, project: str, finding: int) -> Response:
        """A finding, with the series that moved."""
        return Response(_finding_json(request, get_finding(request.user, project, finding)))

    @extend_schema(operation_id="triage_finding", request=triage.Triage, responses=json.FindingSerializer)
    def patch(self, request: Request, project: str, finding: int) -> Response:
        """Change a finding's state, assignee or link. For editors."""
        found = get_finding(request.user, project, finding, Role.EDITOR)
        triage.triage(found, signed_in(request.user), triage.Triage.read(request))
        return self.get(request, project, finding)


@extend_schema(tags=["findings"])
class FindingComments(Endpoint):
    @extend_schema(
        operation_id="list_finding_comments",
        parameters=[PageQuery],
        responses=page_of(json.FindingCommentJson),
    )
    def get(self, request: Request, project: str, finding: int) -> Response:
        """A finding's thread."""
        comments = get_finding(request.user, project, finding).comments.select_related("author")
        return page(request, comments, lambda each: json.FindingCommentJson(each).data)

    @extend_schema(
        operation_id="comment_on_finding",
        request=triage.NewFindingComment,
        responses={201: json.FindingCommentJson},
    )
    def post(self, request: Request, project: str, finding: int) -> Response:
        """Add to a finding's thread. For commenters."""
        found = get_finding(request.user, project, finding, Role.COMMENTER)
        asked = triage.NewFindingComment.read(request)
        written = triage.comment(found, signed_in(request.user), fingerprint(request), **asked)
        return Response(json.FindingCommentJson(written).data, 201)


@extend_schema(tags=["findings"])
class OneFindingComment(Endpoint):
    @extend_schema(operation_id="delete_finding_comment", responses={204: None})
    def delete(self, request: Request, project: str, finding: int, comment: int) -> Response:
        """Delete a comment. For its author, and owners."""
        found = get_finding(request.user, project, finding, Role.COMMENTER)
        triage.delete_comment(found, signed_in(request.user), comment)
        return Response(status=204)


def _finding_json(request: Request, finding: Finding) -> Any:
    return json.FindingSerializer(finding, context={"request": request}).data
