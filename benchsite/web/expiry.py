"""When a token, link or invitation ends: a time in the API, and a number of days in a form."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from rest_framework import serializers

MOST_DAYS = 3650


class ExpiryField(serializers.DateTimeField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"help_text": "Without a zone: UTC", **options})

    def to_internal_value(self, value: Any) -> datetime:
        expires = super().to_internal_value(value)
        if expires <= timezone.now():
            raise serializers.ValidationError("that is in the past")
        return expires


class DaysField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"default": 0, "min_value": 0, "max_value": MOST_DAYS, **options})


def in_days(days: int) -> datetime | None:
    """Return the time so many days from now, or None for 0, which is never."""
    return timezone.now() + timedelta(days=days) if days else None
