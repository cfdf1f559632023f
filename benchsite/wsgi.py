import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from benchsite.web.chunked import with_checked_bodies

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")

gc.disable()  # all that is imported stays, and searching it for garbage takes a fifth of the start
application = with_checked_bodies(get_wsgi_application())
import_module(settings.ROOT_URLCONF)  # or the first request would wait for every view to load
import_module("benchsite.operation.tallies").keep_saving()  # its models need Django to have started
gc.freeze()  # or each full collection would stop every request while it walks all that was imported
gc.enable()
