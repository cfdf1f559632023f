from django.urls import path

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports.editor import tool_views, views
from reports.routing import for_role

urlpatterns = [
    path(f"{PROJECT}/new-report", views.new_report, name="new-report"),
    path(f"{PROJECT}/preview", tool_views.preview_text, name="preview-text"),
    for_role(Role.EDITOR, "/edit", views.edit, "edit"),
    for_role(Role.EDITOR, "/edit/files", tool_views.files, "edit-files"),
]
