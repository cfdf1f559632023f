from django.urls import path

from reports.scripting import api, zipapp

urlpatterns = [
    path("benchsite.pyz", zipapp.download, name="client"),
    path("api/v1/manifest", api.Manifest.as_view()),
]
