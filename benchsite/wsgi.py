import os

from django.core.wsgi import get_wsgi_application

from benchsite.web.chunked import with_content_length

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")

application = with_content_length(get_wsgi_application())
