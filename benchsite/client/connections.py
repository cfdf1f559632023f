"""Connections that read the refusal of a site which hangs up while a body is still being sent."""

from __future__ import annotations

import ssl
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any
from urllib import request


class _Connection(HTTPConnection):
    def request(self, *args: Any, **kwargs: Any) -> None:
        self.connect()
        try:
            super().request(*args, **kwargs)
        except (ConnectionError, ssl.SSLEOFError):
            return  # if there is no reply either, reading it says so


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class Handler(request.HTTPHandler):
    def http_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_Connection, req)


class SecureHandler(request.HTTPSHandler):
    def __init__(self) -> None:
        self._certificates = ssl.create_default_context()
        super().__init__(context=self._certificates)

    def https_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_SecureConnection, req, context=self._certificates)
