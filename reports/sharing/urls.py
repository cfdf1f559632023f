from django.urls import path

from benchsite.accounts.models import Role
from reports.routing import REPORT, for_role
from reports.sharing import api, views

urlpatterns = [
    for_role(Role.EDITOR, "/share", views.share, "share"),
    for_role(Role.EDITOR, "/publish", views.publish, "publish"),
    for_role(Role.EDITOR, "/former-sharing", views.settle_former_sharing, "former-sharing"),
    for_role(Role.EDITOR, "/links", views.create_link, "links"),
    for_role(Role.EDITOR, "/links/<id:link>/revoke", views.revoke_link, "revoke-link"),
    for_role(Role.EDITOR, "/people", views.grant, "grant"),
    path(f"api/v1/{REPORT}/links", api.Links.as_view()),
    path(f"api/v1/{REPORT}/links/<id:link>", api.OneLink.as_view()),
    path(f"api/v1/{REPORT}/people", api.People.as_view()),
    path(f"api/v1/{REPORT}/people/<str:username>", api.OnePerson.as_view()),
]
