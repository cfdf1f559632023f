from collections.abc import Mapping
from functools import partial
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from benchsite.web.api import Endpoint
from reports.access import LINK_HEADER, get_api_access
from reports.downloads import downloads
from reports.downloads.downloads import DownloadQuery, ThreadsQuery
from results.access import get_dataset


def _schema(types: Mapping[str, str], query: type[DownloadQuery]) -> dict[str, Any]:
    return {
        "tags": ["exports"],
        "parameters": [OpenApiParameter("suffix", str, "path", enum=list(types)), query, LINK_HEADER],
        "responses": {(200, kind.partition(";")[0]): OpenApiTypes.BINARY for kind in types.values()},
    }


class ReportExport(Endpoint):
    @extend_schema(operation_id="export_report", **_schema(downloads.REPORT_TYPES, ThreadsQuery))
    def get(self, request: Request, project: str, report: str, suffix: str) -> HttpResponseBase:
        """The report as the caller may see it. `zip`, its source and data, is for members."""
        authorise = partial(get_api_access, request, project, report)
        return downloads.report_download(request._request, authorise, suffix)


class TableExport(Endpoint):
    @extend_schema(operation_id="export_table", **_schema(downloads.TABLE_TYPES, DownloadQuery))
    def get(self, request: Request, project: str, report: str, block: str, suffix: str) -> HttpResponseBase:
        """A table's or chart's cells, as a file. 503 while it is computed; 422 if the block failed."""
        authorise = partial(get_api_access, request, project, report)
        return downloads.table_download(request._request, authorise, block, suffix)


class ChartExport(Endpoint):
    @extend_schema(operation_id="export_chart", **_schema(downloads.CHART_TYPES, DownloadQuery))
    def get(self, request: Request, project: str, report: str, block: str, suffix: str) -> HttpResponseBase:
        """A chart as a picture. 503 while it is computed; 422 if the block failed."""
        authorise = partial(get_api_access, request, project, report)
        return downloads.chart_download(request._request, authorise, block, suffix)


@extend_schema(tags=["datasets"])
class RowsParquet(Endpoint):
    @extend_schema(operation_id="download_parquet", responses={(200, downloads.ROWS_TYPES["parquet"]): bytes})
    def get(self, request: Request, project: str, dataset: str) -> HttpResponseBase:
        """A dataset's current rows, each with its file. Dimensions are text, and metrics are numbers."""
        authorise = partial(get_dataset, request.user, project, dataset)
        return downloads.rows_download(request._request, authorise, "parquet")


@extend_schema(tags=["datasets"])
class RowsCsv(Endpoint):
    @extend_schema(operation_id="download_csv", responses={(200, "text/csv"): bytes})
    def get(self, request: Request, project: str, dataset: str) -> HttpResponseBase:
        """The same rows as `rows.parquet`, with an apostrophe before text that looks like a formula."""
        authorise = partial(get_dataset, request.user, project, dataset)
        return downloads.rows_download(request._request, authorise, "csv")
