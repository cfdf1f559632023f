from django.urls import path

from benchsite.archive import api
from benchsite.web.addresses import PROJECT

urlpatterns = [path(f"api/v1/{PROJECT}/archive.zip", api.ProjectArchive.as_view(), name="project-archive")]
