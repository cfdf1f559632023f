from django.urls import path

from reports.downloads import api, downloads, views
from reports.routing import REPORT, for_readers
from results.urls import DATASET

WHOLE = "/export.<name:suffix>"
# Not `tables/ID.csv`: an id may hold dots, so that is the address of another block.
TABLE = f"/tables/<name:block>{WHOLE}"
CHART = "/charts/<name:block>.<slug:suffix>"

urlpatterns = [
    *for_readers(WHOLE, views.as_view(downloads.report_download), "export"),
    *for_readers(TABLE, views.as_view(downloads.table_download), "export-table"),
    *for_readers(CHART, views.as_view(downloads.chart_download), "export-chart"),
    path(f"api/v1/{REPORT}{WHOLE}", api.ReportExport.as_view()),
    path(f"api/v1/{REPORT}{TABLE}", api.TableExport.as_view()),
    path(f"api/v1/{REPORT}{CHART}", api.ChartExport.as_view()),
    path(f"api/v1/{DATASET}/rows.parquet", api.RowsParquet.as_view(), name="rows-parquet"),
    path(f"api/v1/{DATASET}/rows.csv", api.RowsCsv.as_view(), name="rows-csv"),
]
