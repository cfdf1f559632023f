"""oidc-provider-mock on a free loopback port."""

from contextlib import contextmanager
from operator import attrgetter

import oidc_provider_mock
import pytest
from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
from oidc_provider_mock._app import OpenIDCode


@contextmanager
def running_provider():
    with pytest.MonkeyPatch.context() as patch:
        _bridge_to_authlib(patch)
        with oidc_provider_mock.run_server_in_thread(require_nonce=True) as server:
            yield server


def _bridge_to_authlib(patch):
    """The mock, at 0.3.4, uses names that authlib 1.10 lacks. The site uses neither class."""
    for name in ("redirect_uri", "data"):
        patch.setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    patch.setattr(OpenIDCode, "get_client_claims", lambda code, _: {"iss": code.get_jwt_config(None)["iss"]})
    patch.setattr(OpenIDCode, "resolve_client_private_key", lambda code, _: code.get_jwt_config(None)["key"])
