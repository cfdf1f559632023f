"""How a project's page gets its Watch button, without its view importing this app."""

from django import template

from reports.alerts.watching import is_watching

register = template.Library()
register.filter(is_watching)
