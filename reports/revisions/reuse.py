"""Finding the blocks whose keys and data have not changed, which keep their tables."""

from benchsite.web.binary_queries import in_binary
from reports.analysis.language.document import Document
from reports.analysis.language.spec import TableBlock
from reports.models import Revision, Status, StoredBlock
from reports.revisions.build import build_digest
from results.uploads import digest


def fingerprints(revision: Revision, document: Document) -> dict[str, str]:
    """Hash all that each block's table is made from. A block with `drill` is always computed."""
    listed = {slug: each.files for slug, each in document.front.data.items()}  # their order picks baselines
    data = {
        slug: digest(snapshot["shape"], snapshot["uploads"], listed.get(slug))
        for slug, snapshot in revision.inputs.items()
    }
    own = {
        name: digest(block.kind, sorted(block.yaml.data.items()), data.get(block.spec.dataset))
        for name, block in document.blocks.items()
    }
    return {
        name: digest(build_digest(), document.params, [own[each] for each in _with_joined(name, document)])
        for name, block in document.blocks.items()
        if not (isinstance(block.spec, TableBlock) and block.spec.drill)
    }


def unchanged_blocks(revision: Revision, wanted: dict[str, str]) -> dict[str, StoredBlock]:
    earlier = revision.report.revisions.filter(number__lt=revision.number, status=Status.READY)
    ids = earlier.order_by("-number").values_list("pk", flat=True)
    # The last saved one has the data that outsiders have, where members have more.
    blocks = StoredBlock.objects.filter(revision__in=[*ids[:2], *ids.exclude(author=None)[:1]], error="")
    listed = blocks.values_list("pk", "name", "fingerprint")
    same = list({name: pk for pk, name, fingerprint in listed if wanted.get(name) == fingerprint}.values())
    with in_binary():
        return {block.name: block for block in blocks.filter(pk__in=same)}


def _with_joined(name: str, document: Document) -> list[str]:
    names = [name]
    for each in names:
        joined = document.blocks[each].spec.join
        names += [other for other in dict.fromkeys(joined) if other in document.blocks and other not in names]
    return names
