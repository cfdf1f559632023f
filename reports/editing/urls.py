from django.urls import path

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports.editing import api, editor_views, history_views, tool_views
from reports.routing import REPORT, for_role

RESTORE = "/revisions/<id:number>/restore"

urlpatterns = [
    path(f"{PROJECT}/new-report", editor_views.new_report, name="new-report"),
    path(f"{PROJECT}/preview", tool_views.preview_text, name="preview-text"),
    path(f"{PROJECT}/block-form", tool_views.block_form, name="block-form"),
    for_role(Role.EDITOR, "/edit", editor_views.edit, "edit"),
    for_role(Role.EDITOR, "/edit/files", tool_views.files, "edit-files"),
    for_role(Role.VIEWER, "/history", history_views.history_page, "history"),
    for_role(Role.VIEWER, "/diff", history_views.diff_page, "diff"),
    for_role(Role.EDITOR, RESTORE, history_views.restore, "restore-revision"),
    path(f"api/v1/{REPORT}/revisions", api.Revisions.as_view()),
    path(f"api/v1/{REPORT}{RESTORE}", api.Restoration.as_view()),
    path(f"api/v1/{REPORT}/diff", api.Difference.as_view()),
]
