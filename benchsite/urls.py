from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

from benchsite.web import errors

urlpatterns = [
    path(
        "api/docs",
        login_not_required(TemplateView.as_view(template_name="api_reference.html")),
        name="api-reference",
    ),
    path("api/v1/openapi.json", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("", include("benchsite.accounts.urls")),
    path("", include("benchsite.archive.urls")),
    path("", include("benchsite.invitations.urls")),
    path("", include("benchsite.operation.urls")),
    path("", include("benchsite.signin.urls")),
    path("", include("results.urls")),
    path("", include("reports.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = "benchsite.operation.views.server_error"
