from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from benchsite.accounts.models import Project
from benchsite.web.addresses import absolute
from benchsite.web.api import Endpoint, NameField, ShortPageQuery, page, page_of
from reports.access import readable_reports
from reports.search.search import Search, SearchQuery, for_listing
from reports.serializers import ReportJson, report_summary

FURTHEST = 2**31


class SiteSearchQuery(SearchQuery):
    project = NameField(default="", help_text="Only this project's reports")


class FoundReport(ReportJson):
    project = serializers.CharField()
    excerpt = serializers.CharField(allow_blank=True)


@extend_schema(tags=["reports"])
class Reports(Endpoint):
    @extend_schema(operation_id="list_reports", parameters=[ShortPageQuery], responses=page_of(ReportJson))
    def get(self, request: Request, project: str) -> Response:
        """The project's reports that the caller can read, in the order they were made."""
        search = Search(request.user, project=project)
        if not search.has_any_to_read():
            raise Http404
        # By its id, from which PostgreSQL can tell that the project is large and should be read in order.
        found = get_object_or_404(Project, slug=project)
        reports = for_listing(readable_reports(request.user)).filter(project=found)
        size = ShortPageQuery.pick(request.query_params)["limit"]
        return page(request, reports, lambda each: report_summary(request, search.access(each)), size)


@extend_schema(tags=["reports"])
class ReportSearch(Endpoint):
    @extend_schema(
        operation_id="search_reports",
        parameters=[SiteSearchQuery, ShortPageQuery],
        responses=page_of(FoundReport),
    )
    def get(self, request: Request) -> Response:
        """Reports by their name, and the titles, tags and prose that the caller sees, newest first."""
        search = Search(request.user, **SiteSearchQuery.pick(request.query_params))
        paging = ShortPageQuery.pick(request.query_params)
        start = min(paging["after"], FURTHEST)
        end = start + paging["limit"]
        found = search.newest(end + 1)
        results = [
            {
                "project": hit.access.report.project.slug,
                **report_summary(request, hit.access),
                "excerpt": hit.excerpt,
            }
            for hit in search.hits(found[start:end])
        ]
        following = replace_query_param(absolute(request, request.get_full_path()), "after", end)
        return Response({"results": results, "next": following if len(found) > end else None})
