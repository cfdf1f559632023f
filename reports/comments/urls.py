from django.urls import path

from benchsite.accounts.models import Role
from reports.comments import api, views
from reports.routing import REPORT, for_readers, for_role

THREAD = "/threads/<id:thread>"
COMMENT = f"{THREAD}/comments/<id:comment>"

urlpatterns = [
    *for_readers("/threads", views.threads, "threads"),
    *for_readers(f"{THREAD}/comments", views.reply, "reply", previewed=False),
    *for_readers(f"{THREAD}/resolution", views.resolve, "resolve", previewed=False),
    for_role(Role.EDITOR, f"{COMMENT}/approval", views.moderate, "moderate"),
    path(f"api/v1/{REPORT}/threads", api.Threads.as_view()),
    path(f"api/v1/{REPORT}{THREAD}", api.OneThread.as_view()),
    path(f"api/v1/{REPORT}{THREAD}/comments", api.Comments.as_view()),
    path(f"api/v1/{REPORT}{COMMENT}", api.OneComment.as_view()),
]
