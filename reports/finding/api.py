from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.web.api import Endpoint, NameField, PageQuery, page, page_of
from reports.finding.search import Search, SearchQuery
from reports.models import Report
from reports.serializers import ReportJson, report_summary


class SiteSearchQuery(SearchQuery):
    project = NameField(default="", help_text="Only this project's reports")


class FoundReport(ReportJson):
    project = serializers.CharField()
    excerpt = serializers.CharField(allow_blank=True)


@extend_schema(tags=["reports"])
class ReportSearch(Endpoint):
    @extend_schema(
        operation_id="search_reports", parameters=[SiteSearchQuery, PageQuery], responses=page_of(FoundReport)
    )
    def get(self, request: Request) -> Response:
        """Reports by the title, tags and prose of the revision that the caller sees."""
        search = Search(request.user, **SiteSearchQuery.pick(request.query_params))

        def describe(report: Report) -> dict[str, object]:
            hit = search.hit(report)
            return {
                "project": report.project.slug,
                **report_summary(request, hit.reader),
                "excerpt": hit.excerpt,
            }

        return page(request, search.reports(), describe)
