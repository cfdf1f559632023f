from django.urls import path

from benchsite.accounts import api, log_api, people_api, people_views, token_api, views
from benchsite.web.addresses import PROJECT

urlpatterns = [
    path("accounts/tokens", views.tokens, name="tokens"),
    path("accounts/tokens/<id:token>/revoke", views.revoke_token, name="revoke-token"),
    path("accounts/people", people_views.people, name="people"),
    path("accounts/people/<id:user_id>", people_views.person, name="person"),
    path("accounts/access-log", views.site_log, name="site-access-log"),
    path(f"{PROJECT}/members", views.members, name="members"),
    path(f"{PROJECT}/access-log", views.project_log, name="access-log"),
    path("api/v1/tokens", token_api.Tokens.as_view()),
    path("api/v1/tokens/<id:token>", token_api.OneToken.as_view()),
    path("api/v1/users", people_api.Users.as_view()),
    path("api/v1/users/<str:username>", people_api.OneUser.as_view()),
    path("api/v1/access-log", log_api.SiteLog.as_view()),
    path("api/v1/projects", api.Projects.as_view()),
    path(f"api/v1/{PROJECT}/members", api.Members.as_view()),
    path(f"api/v1/{PROJECT}/members/<str:username>", api.OneMember.as_view()),
    path(f"api/v1/{PROJECT}/access-log", log_api.ProjectLog.as_view()),
]
