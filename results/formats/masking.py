"""Keeps secrets out of facts. The client has this too, so it must run on Python 3.8."""

import re

MASK = "***"

_SECRET = (
    r"(?i:(?<!by)pass(?:w(?:or)?d|phrase)?|(?<=\w)pwd|secrets?|token|credentials?|auth|cookie"
    r"|(?:api|access|secret|private|license|encryption|master|account)[_. -]?key)"
)
_NAME = re.compile(
    rf"(?:{_SECRET}|(?i:^pwd|authorization))(?i:[_. -]?(?:\d+|hash|value|string|id|command))?$"
)
_SWITCH = re.compile(r"(?i)on|off|true|false|yes|no|\d|")
_WORD = r"""(?:''.*?''|"[^"]*"|'[^']*'|[^\s"'&;|]|["'](?=\w))+"""
# What comes just before a secret in a command or a connection string, and the secret.
_IN_TEXT = (
    (r"://[^\s:/@]{0,100}:", r"[^\s/]+(?=@)"),
    (r"\bo(?:n|ff) >", r"\S+"),  # in a rule of Redis
    (r"(?i:authorization|api-key|token): *", r"[^\"'\n]+"),
    (rf"(?:{_SECRET}|\b[Pp]wd)(?:[\"']? ?= ?|[\"']?: ?)|(?<![^\s\"'])-[\w-]{{0,40}}{_SECRET} +(?!-)", _WORD),
    (r"(?:mysql|mariadb)[^;|&]{0,500}?[ \"']-p|(?:sqlcmd|bcp) [^;|&]{0,500}?-P ?", _WORD),
    (r"(?:redis-|valkey-|memtier_)[^;|&]{0,500}? (?:-a +|--authenticate[= ])|sshpass +-p *", _WORD),
    (r"\b(?:curl|ab|hey|oha) [^;|&]{0,500}?(?<!\S)(?:-[uAa]|--user)[= ]*[\"']?[^\s:]{0,100}:", _WORD),
)
_PATTERNS = [re.compile(f"({before}){secret}") for before, secret in _IN_TEXT]
_SEPARATOR = re.compile(r"[:= \"']")  # each of those patterns has one, and most settings have none


def masked_fact(name: str, text: str) -> str:
    if _NAME.search(name) and not _SWITCH.fullmatch(text):
        return MASK
    for pattern in _PATTERNS if _SEPARATOR.search(text) else ():
        text = pattern.sub(rf"\1{MASK}", text)
    return text
