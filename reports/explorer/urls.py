from django.urls import path

from reports.explorer import views
from results.urls import DATASET

urlpatterns = [
    path(f"{DATASET}/explore", views.explore, name="explore"),
    path(f"{DATASET}/explore/answer", views.answer, name="explore-answer"),
    path(f"{DATASET}/explore/cells/<id:cell>", views.cell, name="explore-cell"),
    path(f"{DATASET}/explore/add", views.add, name="explore-add"),
]
