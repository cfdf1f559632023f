from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularJSONAPIView


@login_not_required
@require_safe
def api_reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api_reference.html")


class OpenApi(SpectacularJSONAPIView):
    pass
