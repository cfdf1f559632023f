"""Saving from the editor, and restoring an old text."""

from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from reports.analysis.language import yaml_text
from reports.analysis.language.document import decode
from reports.analysis.language.markup import split_front_matter
from reports.analysis.language.spec import FrontMatter
from reports.analysis.language.validation import validated
from reports.models import Report, Revision
from reports.publishing import Saved, save_report
from reports.sharing import audience
from results.refusals import refusing_bad_input


def typed_source(typed: str) -> str:
    """A form's text, under the rules that the API has for a body."""
    return decode(typed.replace("\r\n", "\n").encode())


def kept_params(source: str, revision: Revision | None) -> dict[str, str]:
    """The revision's own, less those that the text no longer declares: the editor has no other way to."""
    if revision is None or not revision.params:
        return {}
    front = validated(FrontMatter, yaml_text.load(split_front_matter(source)[0], first_line=2))
    return {name: value for name, value in revision.params.items() if name in front.params}


def has_other_audience(report: Report, told: str) -> bool:
    """Whether a save would publish to someone other than the page told the editor."""
    return audience(report) not in ("", told)


def restore_text(user: User, revision: Revision, based_on: str | None, *, all_data: bool = False) -> Saved:
    """Save the text of an earlier revision again."""
    report = revision.report
    if revision.generated and report.newest.generated:
        raise RefusedError("An overview writes itself. Start a report from this revision instead.", 409)
    with refusing_bad_input():
        source = typed_source(revision.source)
        return save_report(
            user,
            report.project.slug,
            report.slug,
            source,
            revision.params,
            based_on=based_on,
            all_data=all_data,
            restored=revision,
        )
