from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from benchsite.accounts import api, views
from benchsite.web.addresses import PROJECT

urlpatterns = [
    path("accounts/login", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout", LogoutView.as_view(), name="logout"),
    path("accounts/link/<name:code>", views.sign_in_by_link, name="sign-in-link"),
    path("accounts/password", views.password, name="password"),
    path("accounts/tokens", views.tokens, name="tokens"),
    path("accounts/tokens/<id:token>/revoke", views.revoke_token, name="revoke-token"),
    path("accounts/people", views.people, name="people"),
    path(f"{PROJECT}/members", views.members, name="members"),
    path("api/v1/projects", api.Projects.as_view()),
    path(f"api/v1/{PROJECT}/members", api.Members.as_view()),
    path(f"api/v1/{PROJECT}/members/<str:username>", api.OneMember.as_view()),
]
