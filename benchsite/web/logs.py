import logging
import re

_SECRET_IN_PATH = re.compile(r"(/s/|/accounts/link/|/unsubscribe/|/inbox/email/)[\w-]+")


class HideSecrets(logging.Filter):
    """Django logs the path of a request that failed, and some paths are credentials."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _SECRET_IN_PATH.sub(r"\1…", record.getMessage()), None
        return True
