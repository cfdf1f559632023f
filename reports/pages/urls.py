from reports.pages import views
from reports.routing import TABLE, for_readers

urlpatterns = [
    *for_readers("", views.report_page, "report"),
    *for_readers("/article", views.article, "article"),
    *for_readers(TABLE, views.table_page, "table"),
    *for_readers(f"{TABLE}/figure", views.figure, "figure"),
    *for_readers(f"{TABLE}/rows", views.rows, "rows"),
    *for_readers(f"{TABLE}/panel", views.chart_panel, "chart-panel"),
    *for_readers(f"{TABLE}/cells/<id:cell>", views.cell_panel, "cell"),
]
