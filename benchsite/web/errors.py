"""Errors as `application/problem+json` under /api, as a line of text for htmx, and as a page elsewhere."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from rest_framework import exceptions

# Says the same of what is missing and of what is private.
NOT_FOUND = "There is nothing here, or it is not shared with you."
SIGN_IN = "Send `Authorization: Bearer TOKEN`. Tokens are made at /accounts/tokens, or by `benchsite token`."
MOST_IN_DETAIL = 3
RETRY_SECONDS = 2


class RefusedError(Exception):
    """A request that was understood and cannot be carried out."""

    def __init__(
        self,
        detail: str,
        status: int = 422,
        errors: Sequence[dict[str, Any]] = (),
        *,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(detail)
        self.status = status
        self.errors = list(errors) or ([_error(detail)] if status in (413, 422) else [])
        self.retry_after = retry_after

    def response(self, request: HttpRequest) -> HttpResponse:
        return error_response(request, self.status, str(self), self.errors, retry_after=self.retry_after)


def error_response(
    request: HttpRequest,
    status: int,
    detail: str,
    errors: Sequence[dict[str, Any]] = (),
    *,
    retry_after: int | None = None,
) -> HttpResponse:
    title = HTTPStatus(status).phrase
    response: HttpResponse
    if request.path.startswith("/api/"):
        body = problem(status, detail, errors)
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        response = JsonResponse(body, status=status, content_type="application/problem+json", headers=headers)
    elif request.headers.get("HX-Request"):
        response = HttpResponse(detail, status=status, content_type="text/plain; charset=utf-8")
    else:
        context = {"title": title, "status": status, "detail": detail}
        response = render(request, "error.html", context, status=status)
    if retry_after or status == 503:
        response["Retry-After"] = str(retry_after or RETRY_SECONDS)
    return response


def problem(status: int, detail: str, errors: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "detail": detail, "errors": errors}


def api_exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    request = context["request"]
    if isinstance(error, RefusedError):
        return error.response(request)
    if isinstance(error, Http404):
        return error_response(request, 404, NOT_FOUND)
    if isinstance(error, PermissionDenied) and request.user.is_authenticated:
        return error_response(request, 403, str(error))
    if isinstance(error, PermissionDenied) and request.headers.get("Benchsite-Link"):
        return error_response(request, 403, str(error))
    if isinstance(error, PermissionDenied | exceptions.NotAuthenticated):
        return error_response(request, 401, SIGN_IN)
    if isinstance(error, exceptions.ValidationError):
        errors = [_error(message) for message in field_messages(error.detail)]
        return error_response(
            request, 422, "; ".join(each["message"] for each in errors[:MOST_IN_DETAIL]), errors
        )
    if isinstance(error, exceptions.APIException):
        return error_response(request, error.status_code, str(error.detail))
    return None


def field_messages(detail: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from field_messages(inner, path if name == "non_field_errors" else (*path, str(name)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from field_messages(inner, path)
    else:
        yield f"`{'.'.join(path)}`: {detail}" if path else str(detail)


def _error(message: str) -> dict[str, Any]:
    return {"line": None, "column": None, "message": message}


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = (
        "The request is malformed, too large, or for a host name that BENCHSITE_PUBLIC_URL does not give."
    )
    return error_response(request, 400, detail)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, str(exception))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    get_token(request)  # sets the cookie, if that is what was missing
    detail = "Nothing was saved: the page is older than your last sign-in, or cookies are blocked."
    advice = "Try again." if request.headers.get("HX-Request") else "Go back, reload it, and try again."
    return error_response(request, 403, f"{detail} {advice} ({reason})")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, NOT_FOUND)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "Something went wrong on the server; its log says what."
    if request.path.startswith("/api/"):
        return error_response(request, 500, detail)
    # No template: it would ask the database who is signed in, and that may be what failed.
    return HttpResponse(detail, status=500, content_type="text/plain; charset=utf-8")
