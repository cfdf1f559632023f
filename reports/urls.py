from django.urls import include, path

from reports import api
from reports.routing import REPORT, TABLE

urlpatterns = [
    path(f"api/v1/{REPORT}", api.OneReport.as_view()),
    path(f"api/v1/{REPORT}/source", api.Source.as_view(), name="source"),
    path(f"api/v1/{REPORT}{TABLE}", api.OneTable.as_view()),
    path(f"api/v1/{REPORT}{TABLE}/drill", api.Explanation.as_view()),
    path(f"api/v1/{REPORT}/publish", api.Publication.as_view()),
    path("api/v1/blocks.schema.json", api.BlockSchema.as_view()),
    path("", include("reports.pages.urls")),
    path("", include("reports.sharing.urls")),
    path("", include("reports.attachments.urls")),
    path("", include("reports.trash.urls")),
    path("", include("reports.comments.urls")),
    path("", include("reports.editor.urls")),
    path("", include("reports.explorer.urls")),
    path("", include("reports.history.urls")),
    path("", include("reports.alerts.urls")),
    path("", include("reports.uploading.urls")),
    path("", include("reports.diffs.urls")),
    path("", include("reports.downloads.urls")),
    path("", include("reports.search.urls")),
    path("", include("reports.scripting.urls")),
]
