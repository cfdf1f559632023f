"""Fetching a dataset or an upload, which are for members alone."""

from django.shortcuts import get_object_or_404

from benchsite.accounts.access import Visitor, get_project
from benchsite.accounts.models import Role
from results.models import Dataset, Upload


def get_dataset(visitor: Visitor, project: str, dataset: str, needed: Role = Role.VIEWER) -> Dataset:
    return get_object_or_404(get_project(visitor, project, needed).datasets, slug=dataset)


def get_upload(
    visitor: Visitor, project: str, dataset: str, upload: int, needed: Role = Role.VIEWER
) -> Upload:
    return get_object_or_404(get_dataset(visitor, project, dataset, needed).uploads, pk=upload)
