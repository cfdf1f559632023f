from django.urls import path

from benchsite.web.addresses import PROJECT
from reports.finding import views

urlpatterns = [
    path("", views.home, name="home"),
    path(PROJECT, views.project_page, name="project"),
]
