from django.urls import include, path

from benchsite.web import errors, views

urlpatterns = [
    path("api/docs", views.api_reference, name="api-reference"),
    path("api/v1/openapi.json", views.OpenApi.as_view(), name="api-schema"),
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
