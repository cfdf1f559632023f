"""Unpacks uploads: `containers` opens one zip, tar or compressed file, and `unpack` applies the limits."""
