"""The inbox, and the pages that decide what is mailed."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods

from benchsite.accounts.access import signed_in
from benchsite.web.addresses import absolute
from reports.comments import inbox, mail
from reports.comments.entries import entry_of
from reports.comments.models import Mailbox, Wanted

PAGE_SIZE = 50
get_or_post = require_http_methods(["GET", "POST"])


class MailboxForm(forms.Form):
    address = forms.EmailField(required=False, max_length=254, label="Email address")
    wanted = forms.ChoiceField(choices=Wanted.choices, initial=Wanted.ALL, label="Send me")


@get_or_post
def inbox_page(request: HttpRequest) -> HttpResponse:
    """Show the inbox. POST marks everything as read."""
    user = signed_in(request.user)
    if request.method == "POST":
        inbox.notifications_of(user).update(read=True)
        return redirect("inbox")
    page = Paginator(inbox.with_subjects(user).order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "comments/inbox.html", {"page": page, "entries": [*map(entry_of, page)]})


@require_GET
def open_notification(request: HttpRequest, notification: int) -> HttpResponse:
    found = get_object_or_404(inbox.with_subjects(signed_in(request.user)), pk=notification)
    inbox.mark_thread_read(found)
    return redirect(entry_of(found).path)


@get_or_post
def email(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    mailbox = Mailbox.objects.filter(user=user).first()
    initial = {"address": mailbox.address, "wanted": mailbox.wanted} if mailbox else {}
    form = MailboxForm(request.POST if request.method == "POST" else None, initial=initial, label_suffix="")
    if form.is_valid():
        mail.set_mailbox(user, absolute(request, "/").rstrip("/"), **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("email")
    context = {"form": form, "mailbox": mailbox, "sends_mail": settings.SENDS_MAIL}
    return render(request, "comments/email.html", context)


@require_GET
def confirm_email(request: HttpRequest, key: str) -> HttpResponse:
    """Confirm an address. It takes both the key and the account, so no stranger or mail scanner can."""
    mailbox = get_object_or_404(Mailbox, user=signed_in(request.user), key=key)
    Mailbox.objects.filter(pk=mailbox.pk, key=key).update(confirmed=True)
    messages.success(request, "Your address is confirmed.")
    return redirect("email")


@login_not_required
@csrf_exempt  # mail programs post here themselves (RFC 8058), and the key is the proof
@get_or_post
def unsubscribe(request: HttpRequest, key: str) -> HttpResponse:
    """Stop a user's mail. GET only asks, because scanners follow the links in mail."""
    mailbox = get_object_or_404(Mailbox, key=key)
    if request.method == "POST":
        mailbox.wanted = Wanted.NOTHING
        mailbox.save(update_fields=["wanted"])
    return render(request, "comments/unsubscribe.html", {"is_done": mailbox.wanted == Wanted.NOTHING})
