from django.urls import path

from benchsite.web.addresses import PROJECT
from reports.search import api, feeds, views

urlpatterns = [
    path("", views.home, name="home"),
    path(PROJECT, views.project_page, name="project"),
    path("feed.atom", feeds.feed, name="feed"),
    path(f"{PROJECT}/feed.atom", feeds.feed, name="project-feed"),
    path("api/v1/search", api.ReportSearch.as_view()),
    path(f"api/v1/{PROJECT}/reports", api.Reports.as_view()),
]
