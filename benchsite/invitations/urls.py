from django.urls import URLPattern, path

from benchsite.invitations import api, views
from benchsite.web.addresses import PROJECT
from reports.routing import REPORT


def _routes(target: str, who: str, page_prefix: str, api_prefix: str) -> list[URLPattern]:
    listing, single = api.endpoints(target, who)
    return [
        path(f"{page_prefix}invitations", views.invitations, name=f"{target}-invitations"),
        path(f"{page_prefix}invitations/<id:invitation>/revoke", views.revoke),
        path(f"api/v1/{api_prefix}invitations", listing.as_view()),
        path(f"api/v1/{api_prefix}invitations/<id:invitation>", single.as_view()),
    ]


urlpatterns = [
    *_routes("site", "administrators", "accounts/", ""),
    *_routes("project", "owners", f"{PROJECT}/", f"{PROJECT}/"),
    *_routes("report", "editors", f"{REPORT}/", f"{REPORT}/"),
]
