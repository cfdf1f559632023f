from django.urls import path

from benchsite.web.addresses import PROJECT
from results import api, correction_api, views

DATASET = f"{PROJECT}/datasets/<name:dataset>"
UPLOAD = f"{DATASET}/uploads/<id:upload>"

urlpatterns = [
    path(DATASET, views.dataset_page, name="dataset"),
    path(f"{DATASET}/columns", views.correct_columns, name="dataset-columns"),
    path(f"{UPLOAD}/facts", views.upload_facts, name="upload-facts"),
    path(f"{UPLOAD}/exclusion", views.exclude_upload, name="upload-exclusion"),
    path(f"{UPLOAD}/replace", views.replace_upload, name="upload-replace"),
    path(f"{UPLOAD}/relabel", views.relabel_upload, name="upload-relabel"),
    path(f"{UPLOAD}/delete", views.delete_upload, name="upload-delete"),
    path(f"{UPLOAD}/restore", views.restore_upload, name="upload-restore"),
    path(f"api/v1/{PROJECT}/datasets", api.Datasets.as_view()),
    path(f"api/v1/{PROJECT}/batches/<name:batch>/kept", api.Kept.as_view()),
    path(f"api/v1/{DATASET}/uploads", api.Uploads.as_view(), name="api-uploads"),
    path(f"api/v1/{UPLOAD}/file", correction_api.ReplaceableFile.as_view(), name="upload-file"),
]
