from django.urls import path

from benchsite.accounts.models import Role
from reports.comments import api, inbox_views, views
from reports.routing import REPORT, for_readers, for_role

THREAD = "/threads/<id:thread>"
COMMENT = f"{THREAD}/comments/<id:comment>"

urlpatterns = [
    *for_readers("/threads", views.threads, "threads"),
    *for_readers("/threads/subject", views.subject_panel, "thread-subject"),
    *for_readers("/threads/preview", views.preview, "comment-preview", previewed=False),
    *for_readers("/threads/people", views.people, "mentionable", previewed=False),
    *for_readers(f"{THREAD}/comments", views.reply, "reply", previewed=False),
    *for_readers(f"{THREAD}/resolution", views.resolve, "resolve", previewed=False),
    *for_readers(f"{COMMENT}/text", views.edit, "edit-comment", previewed=False),
    *for_readers(f"{COMMENT}/deletion", views.delete, "delete-comment", previewed=False),
    for_role(Role.EDITOR, f"{COMMENT}/approval", views.moderate, "moderate"),
    for_role(Role.OWNER, "/threads/lock", views.lock, "lock-discussion"),
    path("inbox", inbox_views.inbox_page, name="inbox"),
    path("inbox/<id:notification>", inbox_views.open_notification, name="notification"),
    path("inbox/email", inbox_views.email, name="email"),
    path("inbox/email/<name:key>", inbox_views.confirm_email, name="confirm-email"),
    path("unsubscribe/<name:key>", inbox_views.unsubscribe, name="unsubscribe"),
    path("api/v1/inbox", api.Inbox.as_view()),
    path(f"api/v1/{REPORT}/discussion", api.Discussion.as_view()),
    path(f"api/v1/{REPORT}/threads", api.Threads.as_view()),
    path(f"api/v1/{REPORT}{THREAD}", api.OneThread.as_view()),
    path(f"api/v1/{REPORT}{THREAD}/comments", api.Comments.as_view()),
    path(f"api/v1/{REPORT}{COMMENT}", api.OneComment.as_view()),
]
