from django.urls import path

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports import api, attachment_views, lifecycle_api, lifecycle_views, share_api, share_views, views
from reports.routing import REPORT, for_readers, for_role
from results.urls import DATASET

TABLE = "/tables/<name:block>"

urlpatterns = [
    *for_readers("", views.report_page, "report"),
    *for_readers("/article", views.article, "article"),
    *for_readers(TABLE, views.table_page, "table"),
    *for_readers(f"{TABLE}/figure", views.figure, "figure"),
    *for_readers(f"{TABLE}/rows", views.rows, "rows"),
    *for_readers(f"{TABLE}/panel", views.chart_panel, "chart-panel"),
    *for_readers(f"{TABLE}/cells/<id:cell>", views.cell_panel, "cell"),
    for_role(Role.EDITOR, "/share", share_views.share, "share"),
    for_role(Role.EDITOR, "/publish", share_views.publish, "publish"),
    for_role(Role.EDITOR, "/former-sharing", share_views.settle_former_sharing, "former-sharing"),
    for_role(Role.EDITOR, "/links", share_views.create_link, "links"),
    for_role(Role.EDITOR, "/links/<id:link>/revoke", share_views.revoke_link, "revoke-link"),
    path(f"api/v1/{REPORT}", api.OneReport.as_view()),
    path(f"api/v1/{REPORT}/source", api.Source.as_view(), name="source"),
    path(f"api/v1/{REPORT}{TABLE}", api.OneTable.as_view()),
    path(f"api/v1/{REPORT}{TABLE}/drill", api.Explanation.as_view()),
    path("api/v1/blocks.schema.json", api.BlockSchema.as_view()),
    path(f"api/v1/{REPORT}/publish", share_api.Publication.as_view()),
    path(f"api/v1/{REPORT}/links", share_api.Links.as_view()),
    path(f"api/v1/{REPORT}/links/<id:link>", share_api.OneLink.as_view()),
    path(f"api/v1/{REPORT}/people", share_api.People.as_view()),
    path(f"api/v1/{REPORT}/people/<str:username>", share_api.OnePerson.as_view()),
    for_role(Role.EDITOR, "/people", share_views.grant, "grant"),
    *for_readers("/attachments/<path:name>", attachment_views.attachment, "attachment"),
    path(f"api/v1/{REPORT}/attachments", attachment_views.Attachments.as_view()),
    path(f"api/v1/{REPORT}/attachments/<path:name>", attachment_views.OneAttachment.as_view()),
    for_role(Role.EDITOR, "/manage", lifecycle_views.manage_report, "manage-report"),
    path(f"{DATASET}/manage", lifecycle_views.manage_dataset, name="manage-dataset"),
    path(f"{PROJECT}/manage", lifecycle_views.manage_project, name="manage-project"),
    path(f"{PROJECT}/restore", lifecycle_views.restore_project, name="restore-project"),
    path(f"{PROJECT}/deleted", lifecycle_views.restore_deleted, name="restore-deleted"),
    path(f"{PROJECT}/former-names/<id:former>/release", lifecycle_views.release_name, name="release-name"),
    path(f"api/v1/{PROJECT}/former-names", lifecycle_api.FormerNames.as_view()),
    path(f"api/v1/{PROJECT}/former-names/<id:former>", lifecycle_api.OneFormerName.as_view()),
    path(f"api/v1/{DATASET}", lifecycle_api.DeletableDataset.as_view()),
    path(f"api/v1/{DATASET}/name", lifecycle_api.DatasetName.as_view()),
    path(f"api/v1/{PROJECT}", lifecycle_api.OneProject.as_view()),
    path(f"api/v1/{PROJECT}/restore", lifecycle_api.ProjectRestoration.as_view()),
    path(f"api/v1/{PROJECT}/deleted", lifecycle_api.Trash.as_view()),
]
