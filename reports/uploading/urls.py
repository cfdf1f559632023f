from django.urls import path

from reports.uploading import views
from results.urls import DATASET

urlpatterns = [
    path("upload", views.upload_page, name="upload"),
    path("upload/preview", views.preview, name="upload-preview"),
    path("upload/save", views.save, name="upload-save"),
    path(f"{DATASET}/paths", views.dataset_paths, name="dataset-paths"),
]
