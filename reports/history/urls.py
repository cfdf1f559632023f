from django.urls import path

from benchsite.web.addresses import PROJECT
from reports.history import api, form_views, views
from results.urls import DATASET, UPLOAD

FINDING = f"{PROJECT}/findings/<id:finding>"

urlpatterns = [
    path(f"{DATASET}/runs", views.history_page, name="runs"),
    path(f"{DATASET}/runs/<path:run>", views.run_page, name="run"),
    path(f"{DATASET}/series/<id:series>", views.series_page, name="series"),
    path(f"{DATASET}/settings", form_views.change_settings, name="history-settings"),
    path(f"{DATASET}/notes", form_views.change_notes, name="notes"),
    path(f"{PROJECT}/findings", views.findings_page, name="findings"),
    path(f"{PROJECT}/findings/triage", form_views.triage_chosen, name="triage-chosen"),
    path(FINDING, views.finding_page, name="finding"),
    path(f"{FINDING}/triage", form_views.triage_finding, name="triage"),
    path(f"{FINDING}/comments", form_views.change_comments, name="finding-comments"),
    path(f"api/v1/{DATASET}", api.HistoryDataset.as_view()),
    path(f"api/v1/{DATASET}/runs", api.Runs.as_view()),
    path(f"api/v1/{DATASET}/runs/<path:run>", api.OneRun.as_view()),
    path(f"api/v1/{UPLOAD}/runs", api.RunsOfUpload.as_view()),
    path(f"api/v1/{DATASET}/notes", api.Notes.as_view()),
    path(f"api/v1/{DATASET}/notes/<id:note>", api.OneNote.as_view()),
    path(f"api/v1/{PROJECT}/findings", api.Findings.as_view()),
    path(f"api/v1/{FINDING}", api.OneFinding.as_view()),
    path(f"api/v1/{FINDING}/comments", api.FindingComments.as_view()),
    path(f"api/v1/{FINDING}/comments/<id:comment>", api.OneFindingComment.as_view()),
]
