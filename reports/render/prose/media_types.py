"""What kind of file an attachment is."""

import re

TEXT, SVG, OTHER = "text/plain; charset=utf-8", "image/svg+xml", "application/octet-stream"
_IMAGES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBP": "image/webp",
}


def media_type(data: bytes) -> str:
    """Tell a file's type from its bytes, never from what the sender claims."""
    for pattern, kind in _IMAGES.items():
        if re.match(pattern, data, re.DOTALL):
            return kind
    head = data[:4096].lstrip(b"\xef\xbb\xbf \t\r\n")
    if head.startswith((b"<?xml", b"<svg", b"<!--", b"<!DOCTYPE svg")) and b"<svg" in head:
        return SVG
    try:
        return OTHER if "\0" in data.decode() else TEXT
    except UnicodeDecodeError:
        return OTHER
