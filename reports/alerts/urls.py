from django.urls import path

from benchsite.web.addresses import PROJECT
from reports.alerts import api, views

WEBHOOK = f"{PROJECT}/webhooks/<id:webhook>"

urlpatterns = [
    path(f"{PROJECT}/watch", views.watch, name="watch"),
    path(f"{PROJECT}/webhooks", views.webhooks_page, name="webhooks"),
    path(f"{WEBHOOK}/test", views.send_test, name="test-webhook"),
    path(f"{WEBHOOK}/deletion", views.delete, name="delete-webhook"),
    path(f"api/v1/{PROJECT}/watch", api.Watching.as_view()),
    path(f"api/v1/{PROJECT}/webhooks", api.Webhooks.as_view()),
    path(f"api/v1/{WEBHOOK}", api.OneWebhook.as_view()),
    path(f"api/v1/{WEBHOOK}/test", api.WebhookTest.as_view()),
]
