"""Who reads and writes which threads."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from benchsite.accounts.access import memberships_of
from benchsite.accounts.models import Role, User
from benchsite.web.prepared import Prepared, Slot
from reports.access import ReportAccess, open_visibilities, readable_reports
from reports.comments.models import Audience, Comment, Lock, Thread
from reports.models import Commenters, Grant, Invited, Report, Visibility

_DISCUSSION = Prepared(
    lambda: Report.everything.filter(pk=Slot("report")).values_list(
        *(Exists(model.objects.filter(report=OuterRef("pk"))) for model in (Thread, Lock))
    )
)


@dataclass
class Participant:
    """A reader's rights in a report's discussion."""

    access: ReportAccess
    guest_digest: str = ""  # what tells one guest's comments from another's
    address: str = ""  # what a guest's rate is counted by: a key costs nothing to change

    @property
    def user(self) -> User | None:
        return self.access.visitor if isinstance(self.access.visitor, User) else None

    def comments(self) -> QuerySet[Comment]:
        """Return all that they can read of the report's comments."""
        return self._readable_comments().filter(thread__in=self._readable_threads())

    def threads(self) -> QuerySet[Thread]:
        said = self._readable_comments().filter(thread=OuterRef("pk"))
        return self._readable_threads().filter(Exists(said))

    def threads_with_comments(self, only: Collection[int] | None = None) -> QuerySet[Thread]:
        """Return their threads, each with the comments that they can read (or `only` those) as `said`."""
        comments = self._readable_comments().select_related("author").order_by("pk")
        comments = comments if only is None else comments.filter(pk__in=only)
        return self.threads().prefetch_related(Prefetch("comments", comments, to_attr="said")).order_by("pk")

    @property
    def visibility_key(self) -> Hashable:
        """Return a cache key that is equal for two people only if `comments` gives them the same."""
        access = self.access
        if access.is_member:
            return access.report.pk, access.can_edit, self.guest_digest
        since = min((each.created_at for each in access.invitations), default=None)
        return access.report.pk, tuple(open_visibilities(access.visitor)), since, self.guest_digest

    def _readable_comments(self) -> QuerySet[Comment]:
        comments = Comment.objects.filter(self._addressed())
        if self.access.can_edit:
            return comments
        own = Q(guest_digest=self.guest_digest) if self.guest_digest else Q()
        return comments.filter(Q(approved=True) | own)

    def _readable_threads(self) -> QuerySet[Thread]:
        return self.access.report.threads.filter(self._addressed())

    def _addressed(self) -> Q:
        """Match what they could have read when it was written: widening the report widens no comment."""
        if self.access.is_member:
            return Q()
        could_read = Q(visibility_then__in=open_visibilities(self.access.visitor))
        for invitation in self.access.invitations:
            could_read |= Q(created_at__gte=invitation.created_at)
        return could_read & Q(audience=Audience.READERS)

    @property
    def is_owner(self) -> bool:
        return self.access.role == Role.OWNER

    @property
    def is_commenter(self) -> bool:
        return self.access.role is not None and self.access.role.includes(Role.COMMENTER)

    @property
    def posts_without_approval(self) -> bool:
        """Return whether their comments appear at once."""
        if self.is_commenter or any(each.role == Invited.COMMENT for each in self.access.invitations):
            return True
        return self._is_open and self.user is not None and self.access.report.comments != Commenters.MEMBERS

    @property
    def _is_open(self) -> bool:
        """Return whether they could read the report with no role or link. Having one takes no right away."""
        return self.access.report.visibility in open_visibilities(self.access.visitor)

    @cached_property
    def _discussion(self) -> tuple[bool, bool]:
        return next(iter(_DISCUSSION(report=self.access.report.pk)), (False, False))

    @property
    def discussion_has_threads(self) -> bool:
        """Return whether the report had any when this was first asked, even ones that they cannot read."""
        return self._discussion[0]

    @property
    def discussion_is_locked(self) -> bool:
        return self._discussion[1]

    @property
    def is_locked_out(self) -> bool:
        return not self.is_owner and self.discussion_is_locked

    def has_post_permission(self, thread: Thread | None = None) -> bool:
        """Return whether they can start a thread, or post in this one, when the discussion is not locked."""
        if self.access.is_preview:
            return False
        if thread and thread.audience == Audience.MEMBERS and not self._began(thread):
            return self.is_commenter
        return self.posts_without_approval or (
            self._is_open and self.access.report.comments == Commenters.GUESTS
        )

    def may_post(self, thread: Thread | None = None) -> bool:
        return self.has_post_permission(thread) and not self.is_locked_out

    def _began(self, thread: Thread) -> bool:
        return self.user is not None and thread.author_id == self.user.pk

    def may_resolve(self, thread: Thread) -> bool:
        return (self.is_commenter or self._began(thread)) and self.may_post(thread)

    def wrote(self, comment: Comment) -> bool:
        if comment.author_id is not None:
            return comment.author_id == self.access.visitor.pk
        return bool(self.guest_digest) and comment.guest_digest == self.guest_digest

    def may_edit(self, comment: Comment) -> bool:
        return self.wrote(comment) and self.may_post(comment.thread)

    def may_delete(self, comment: Comment) -> bool:
        """Return whether they may delete it. People can take back their words even when they cannot post."""
        return not comment.deleted and (self.is_owner or self.wrote(comment))


def comments_open_to(user: User) -> QuerySet[Comment]:
    """Return `Participant.comments` across all reports, without secret links, approved or not."""
    grants = Grant.objects.filter(user=user, report=OuterRef("thread__report"))

    def addressed(prefix: str) -> Q:
        invited_in_time = Exists(grants.filter(created_at__lte=OuterRef(f"{prefix}created_at")))
        could_read = Q((f"{prefix}visibility_then__in", open_visibilities(user))) | Q(invited_in_time)
        return could_read & Q((f"{prefix}audience", Audience.READERS))

    as_member = Q(thread__report__project__in=memberships_of(user).values("project"))
    return Comment.objects.filter(
        as_member | (addressed("thread__") & addressed("")),
        Exists(readable_reports(user).filter(pk=OuterRef("thread__report"))),
    )


def people_who_see(comment: Comment) -> QuerySet[User]:
    """Return the users who can read a comment. Neither it nor its thread need be saved yet."""
    report = comment.thread.report
    grants = report.grants.all()

    def addressed(written: Thread | Comment) -> Q:
        in_time = grants.filter(created_at__lte=written.created_at) if written.pk else grants
        return Q(pk__in=in_time.values("user")) | _open_to(written.visibility_then)

    sees = Q(pk__in=report.project.memberships.values("user"))
    if not comment.is_for_members:
        reads_report = Q(pk__in=grants.values("user")) | _open_to(report.visibility)
        sees |= reads_report & addressed(comment.thread) & addressed(comment)
    return User.objects.filter(sees, is_active=True)


def _open_to(visibility: str) -> Q:
    """Match the users to whom this visibility is open."""
    if visibility == Visibility.PRIVATE:
        return Q(pk__in=[])
    return Q(is_external=False) if visibility == Visibility.INTERNAL else Q(is_active=True)
