from typing import Any, ClassVar, Self

from django.db import models


class Present(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().filter(deleted_at=None)


class Restorable(models.Model):
    """A model that deleting only hides. The default manager, and so every relation, leaves those out."""

    deleted_at = models.DateTimeField(null=True)

    objects: ClassVar[models.Manager[Self]] = Present()
    everything: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True
