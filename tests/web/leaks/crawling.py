"""Requests for every route, and all the text that their answers hold."""

import base64
import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import unescape
from urllib.parse import unquote

from django.db import transaction

from tests.web.access import Rule
from tests.web.cast import run_jobs
from tests.web.leaks.planting import markers_in
from tests.web.test_access_matrix import all_routes, all_rules

_PARAMETER = re.compile(r"<\w+:(\w+)>")
_FRESH_EACH_TIME = re.compile(
    r"\b[A-Za-z0-9]{64}\b|^(X-Request-I[Dd]|Content-Length|Set-Cookie|Date): .*"
    r"|\d+\s(second|minute)s? ago|an? (second|minute) ago|\bnow\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Call:
    method: str
    route: str
    ids: dict = field(default_factory=dict)
    query: str = ""
    body: object = field(default_factory=dict)

    @property
    def parameters(self):
        return _PARAMETER.findall(self.route)

    def with_id(self, parameter, value):
        return self.but(**{parameter: value})

    def but(self, query="", **ids):
        return replace(self, ids=self.ids | ids, query="&".join(filter(None, [self.query, query])))


def every_call():
    """A route is called as the access matrix calls it; one that the matrix lacks, by GET."""
    rules = all_rules()
    listed = {rule.route for rule in rules}
    rules += [Rule("GET", route, set()) for route in all_routes() if route not in listed]
    return [Call(rule.method, rule.route, dict(rule.ids), rule.query, rule.body) for rule in rules]


class Answer:
    def __init__(self, name, method, path, response):
        self.asked, self.status = f"{name}: {method} {path}", response.status_code
        self._response = response
        self._body = b"".join(response.streaming_content) if response.streaming else response.content

    @cached_property
    def text(self):
        headers = "".join(f"{name}: {value}\n" for name, value in self._response.items())
        cookies = self._response.cookies.output()
        return "\n".join([str(self.status), headers, cookies, *unpacked(self._body)])

    @property
    def markers(self):
        return markers_in(self.text)

    def without(self, *echoed):
        """What must be equal in two answers, if one is to tell no more than the other."""
        text = _FRESH_EACH_TIME.sub("", unquote(self.text))
        for each in echoed:
            text = re.sub(rf"(?<![^\W_]){re.escape(str(each))}(?![^\W_])", "", text)
        return text


def unpacked(data):
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                yield name
                yield from unpacked(archive.read(name))
    elif data.startswith(b"\x1f\x8b"):
        yield from unpacked(zlib.decompress(data, wbits=31))
    else:
        text = data.decode(errors="replace")
        yield unescape(text)
        for embedded in re.findall(r";base64,([A-Za-z0-9+/=]+)", text):
            yield from unpacked(base64.b64decode(embedded))


def ask(site, name, call):
    """Whatever the request changes is undone, once the mail that it causes has gone."""
    person = site.people[name]
    ids = {**site.ids, "secret": person.link, **call.ids}
    path = "/" + _PARAMETER.sub(lambda match: str(ids[match[1]]), call.route) + f"?{call.query}"
    cookies, headers = person.browser.cookies.copy(), {"Benchsite-Link": ids["secret"]} if person.link else {}
    with transaction.atomic():
        if path.startswith("/api/v1"):
            response = person.api(call.method, path.removeprefix("/api/v1"), call.body, headers=headers)
        elif call.method == "POST":
            response = person.browser.post(path, call.body)
        else:
            response = person.browser.generic(call.method, path)
        answer = Answer(name, call.method, path, response)
        if call.method != "GET" and answer.status < 400 and name != "owner":
            run_jobs()
        transaction.set_rollback(True)
    person.browser.cookies.clear()
    person.browser.cookies.update(cookies)
    return answer
