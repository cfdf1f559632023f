from django.contrib.auth.views import LogoutView
from django.urls import path

from benchsite.signin import invitation_views, oidc_views, password_views, views

urlpatterns = [
    path("accounts/login", views.SignIn.as_view(), name="login"),
    path("accounts/logout", LogoutView.as_view(), name="logout"),
    path("accounts/signup", views.sign_up, name="sign-up"),
    path("accounts/link/<name:code>", views.sign_in_by_link, name="sign-in-link"),
    path("accounts/invitation", invitation_views.resume, name="resume-invitation"),
    path("accounts/invitation/<name:code>", invitation_views.invitation, name="invitation"),
    path("accounts/password", password_views.password, name="password"),
    path("accounts/address", password_views.change_address, name="change-address"),
    path("accounts/reset", password_views.ask_for_reset, name="reset"),
    path("accounts/reset/<name:code>", password_views.reset, name="reset-link"),
    path("accounts/reset/<name:code>/address", password_views.confirm_address, name="confirm-address"),
    path("accounts/oidc/start", oidc_views.start, name="oidc-start"),
    path("accounts/oidc/callback", oidc_views.callback, name="oidc-callback"),
    path("accounts/oidc/connect", oidc_views.connect, name="oidc-connect"),
    path("accounts/oidc/disconnect", oidc_views.disconnect, name="oidc-disconnect"),
]
