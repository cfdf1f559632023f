from django.urls import path

from benchsite.accounts.models import Role
from reports.diffs import api, views
from reports.routing import REPORT, for_role

RESTORE = "/revisions/<id:number>/restore"
RETRY = "/revisions/<id:number>/retry"

urlpatterns = [
    for_role(Role.VIEWER, "/history", views.history_page, "history"),
    for_role(Role.VIEWER, "/diff", views.diff_page, "diff"),
    for_role(Role.EDITOR, RESTORE, views.restore, "restore-revision"),
    for_role(Role.EDITOR, RETRY, views.try_again, "retry-revision"),
    path(f"api/v1/{REPORT}{RETRY}", api.Retry.as_view()),
    path(f"api/v1/{REPORT}/revisions", api.Revisions.as_view()),
    path(f"api/v1/{REPORT}{RESTORE}", api.Restoration.as_view()),
    path(f"api/v1/{REPORT}/diff", api.Difference.as_view()),
]
