"""The administrators' pages."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from benchsite.accounts import credentials
from benchsite.accounts.access import administrator
from benchsite.accounts.models import Kind, User
from benchsite.accounts.people_api import UserChanges, change_user
from benchsite.accounts.resending import issue_once
from benchsite.web.addresses import absolute
from benchsite.web.errors import RefusedError

PEOPLE_PER_PAGE = 200


@require_http_methods(["GET", "POST"])
def people(request: HttpRequest) -> HttpResponse:
    admin = administrator(request.user)
    context: dict[str, object] = {}
    if request.method == "POST":
        name = request.POST.get("username", "").replace("\0", " ").strip()
        try:
            link, secret = issue_once(
                request,
                credentials.live_sign_in_links(),
                lambda: credentials.new_sign_in_link(credentials.create_user(name, admin), admin),
            )
            context = {"added": link.user, "link": absolute(request, reverse("sign-in-link", args=[secret]))}
        except RefusedError as error:
            messages.error(request, str(error))
    found = User.objects.filter(username__icontains=request.GET.get("q", "").strip()).order_by("-pk")
    page = Paginator(found, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", context | {"page": page})


@require_http_methods(["GET", "POST"])
def person(request: HttpRequest, user_id: int) -> HttpResponse:
    admin = administrator(request.user)
    user = get_object_or_404(User, pk=user_id)
    context = {"person": user, "kinds": Kind.values}
    if request.method == "POST":
        try:
            if "reset" in request.POST:
                _, secret = issue_once(
                    request, credentials.live_reset_links(), lambda: credentials.new_reset_link(user, admin)
                )
                link = absolute(request, reverse("reset-link", args=[secret]))
                return render(request, "accounts/person.html", context | {"link": link})
            change_user(user, admin, **UserChanges.pick(request.POST))
        except RefusedError as error:
            messages.error(request, str(error))
            return redirect("person", user.pk)
        messages.success(request, "Saved.")
        return redirect("person", user.pk) if user != admin else redirect("home")
    return render(request, "accounts/person.html", context)
