from django.urls import path

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports.routing import for_role
from reports.trash import api, views
from results.urls import DATASET, UPLOAD

urlpatterns = [
    for_role(Role.EDITOR, "/manage", views.manage_report, "manage-report"),
    path(f"{DATASET}/manage", views.manage_dataset, name="manage-dataset"),
    path(f"{UPLOAD}/erase", views.erase_upload, name="upload-erase"),
    path(f"{PROJECT}/manage", views.manage_project, name="manage-project"),
    path(f"{PROJECT}/restore", views.restore_project, name="restore-project"),
    path(f"{PROJECT}/deleted", views.restore_deleted, name="restore-deleted"),
    path(f"{PROJECT}/former-names/<id:former>/release", views.release_name, name="release-name"),
    path(f"api/v1/{PROJECT}/former-names", api.FormerNames.as_view()),
    path(f"api/v1/{PROJECT}/former-names/<id:former>", api.OneFormerName.as_view()),
    path(f"api/v1/{UPLOAD}", api.DeletableUpload.as_view()),
    path(f"api/v1/{DATASET}/name", api.DatasetName.as_view()),
    path(f"api/v1/{PROJECT}", api.OneProject.as_view()),
    path(f"api/v1/{PROJECT}/restore", api.ProjectRestoration.as_view()),
    path(f"api/v1/{PROJECT}/deleted", api.Trash.as_view()),
]
