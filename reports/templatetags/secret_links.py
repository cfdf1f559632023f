from django import template

from benchsite.accounts.models import Membership, Role
from reports.sharing.former_editors import links_to_keep

register = template.Library()


@register.filter
def link_count(member: Membership) -> int:
    is_editor = Role(member.role).includes(Role.EDITOR)
    return links_to_keep(member.project, member.user).count() if is_editor else 0
