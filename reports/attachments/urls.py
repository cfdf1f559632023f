from django.urls import path

from reports.attachments import views
from reports.routing import REPORT, for_readers

urlpatterns = [
    *for_readers("/attachments/<path:name>", views.attachment, "attachment"),
    path(f"api/v1/{REPORT}/attachments", views.Attachments.as_view()),
    path(f"api/v1/{REPORT}/attachments/<path:name>", views.OneAttachment.as_view()),
]
