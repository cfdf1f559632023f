from django.urls import path

from benchsite.web.addresses import PROJECT
from results import api, correction_api, upload_views, views

DATASET = f"{PROJECT}/datasets/<name:dataset>"
UPLOAD = f"{DATASET}/uploads/<id:upload>"

urlpatterns = [
    path("upload", upload_views.upload_page, name="upload"),
    path("upload/preview", upload_views.preview, name="upload-preview"),
    path("upload/save", upload_views.save, name="upload-save"),
    path(DATASET, views.dataset_page, name="dataset"),
    path(f"{DATASET}/columns", views.correct_columns, name="dataset-columns"),
    path(f"{UPLOAD}/exclusion", views.exclude_upload, name="upload-exclusion"),
    path(f"api/v1/{PROJECT}/datasets", api.Datasets.as_view()),
    path(f"api/v1/{PROJECT}/batches/<name:batch>/kept", api.Kept.as_view()),
    path(f"api/v1/{DATASET}/uploads", api.Uploads.as_view(), name="api-uploads"),
    path(f"api/v1/{UPLOAD}", correction_api.OneUpload.as_view()),
    path(f"api/v1/{UPLOAD}/file", api.OriginalFile.as_view(), name="upload-file"),
]
