from django.urls import path

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports import api, list_views, share_views, views
from reports.routing import REPORT, for_readers, for_role

TABLE = "/tables/<name:block>"

urlpatterns = [
    path("", list_views.home, name="home"),
    path(PROJECT, list_views.project_page, name="project"),
    *for_readers("", views.report_page, "report"),
    *for_readers("/article", views.article, "article"),
    *for_readers(TABLE, views.table_page, "table"),
    *for_readers(f"{TABLE}/rows", views.rows, "rows"),
    *for_readers(f"{TABLE}/cells/<id:cell>", views.cell_panel, "cell"),
    for_role(Role.EDITOR, "/share", share_views.share, "share"),
    for_role(Role.EDITOR, "/publish", share_views.publish, "publish"),
    for_role(Role.EDITOR, "/links", share_views.create_link, "links"),
    for_role(Role.EDITOR, "/links/<id:link>/revoke", share_views.revoke_link, "revoke-link"),
    path(f"api/v1/{PROJECT}/reports", api.Reports.as_view()),
    path(f"api/v1/{REPORT}", api.OneReport.as_view()),
    path(f"api/v1/{REPORT}/source", api.Source.as_view(), name="source"),
    path(f"api/v1/{REPORT}{TABLE}", api.OneTable.as_view()),
    path(f"api/v1/{REPORT}{TABLE}/drill", api.Explanation.as_view()),
    path("api/v1/blocks.schema.json", api.BlockSchema.as_view()),
    path(f"api/v1/{REPORT}/publish", api.Publication.as_view()),
    path(f"api/v1/{REPORT}/links", api.Links.as_view()),
    path(f"api/v1/{REPORT}/links/<id:link>", api.OneLink.as_view()),
]
