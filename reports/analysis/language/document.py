"""A report's text to its front matter, blocks and references, with every mistake's line."""

from dataclasses import dataclass

from markdown_it.token import Token

from reports.analysis.errors import BlockError
from reports.analysis.language import yaml_text
from reports.analysis.language.inheriting import with_inherited, without_removals
from reports.analysis.language.markup import REFERENCE, block_kind, split_front_matter
from reports.analysis.language.params import Params, filled, param_text
from reports.analysis.language.spec import BLOCK_KINDS, Block, FrontMatter, TableBlock
from reports.analysis.language.text_limits import BlockAllowance, bounded_tokens, check_length
from reports.analysis.language.titles import first_heading
from reports.analysis.language.validation import validated
from reports.analysis.language.yaml_text import Mapping
from results.formats.limits import limits
from results.formats.problems import InputError, Problem, TooLargeError, no_such

LONGEST_TITLE = 300


@dataclass(frozen=True)
class WrittenBlock:
    kind: str
    spec: Block
    yaml: Mapping

    @property
    def hidden(self) -> bool:
        return self.spec.hidden or (isinstance(self.spec, TableBlock) and not self.spec.show)

    def problem(self, error: BlockError) -> Problem:
        return Problem(str(error), self.yaml.line_of(error.path))


@dataclass(frozen=True)
class Document:
    title: str
    front: FrontMatter
    params: Params
    blocks: dict[str, WrittenBlock]  # by id, in the order written
    references: dict[str, int]  # what stands between {{ and }}, and its first line
    front_yaml: Mapping

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(block.spec.dataset for block in self.blocks.values()))


def decode(data: bytes) -> str:
    check_length(len(data))
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(Problem("the report is not UTF-8 text", line)) from None
    if "\0" in text:
        raise InputError(
            Problem("the report holds a NUL character", text.count("\n", 0, text.index("\0")) + 1)
        )
    if not text.strip():
        raise InputError("the report is empty")
    return text


def parse(source: str, given_params: dict[str, str] | None = None) -> Document:
    front_text, body = split_front_matter(source)
    front_yaml = yaml_text.load(front_text, first_line=2)
    front = validated(FrontMatter, front_yaml)
    params = _params(front, given_params or {})
    tokens = bounded_tokens(body)
    try:
        title = param_text(filled(front.title or first_heading(tokens), params))
    except BlockError as error:
        raise InputError(Problem(str(error), front_yaml.line_of(("title",)))) from None
    return Document(
        title[:LONGEST_TITLE], front, params, _blocks(tokens, params), _references(tokens), front_yaml
    )


def _params(front: FrontMatter, given: dict[str, str]) -> Params:
    params = dict(front.params)
    for name, text in given.items():
        if name not in params:
            raise InputError(no_such("param", name, params))
        params[name] = text if isinstance(params[name], str) else [part.strip() for part in text.split(",")]
    return params


def _references(tokens: list[Token]) -> dict[str, int]:
    found: dict[str, int] = {}
    line = 1
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        for child in token.children or []:
            if child.type == REFERENCE:
                found.setdefault(child.content, line + child.meta["lines_down"])
    return found


def _blocks(tokens: list[Token], params: Params) -> dict[str, WrittenBlock]:
    fences = [(kind, token) for token in tokens if (kind := block_kind(token))]
    if len(fences) > (most := limits().blocks):
        raise InputError(f"the report has {len(fences):,} blocks; the limit is {most:,}")
    problems: list[Problem] = []
    written: dict[str, tuple[str, Mapping]] = {}
    counts, allowance = dict.fromkeys(BLOCK_KINDS, 0), BlockAllowance()
    for kind, token in fences:
        counts[kind] += 1
        try:
            mapping = _block_yaml(token, params)
            allowance.spend(mapping.data, mapping.line_of(()))
            block_id = (
                validated(BLOCK_KINDS[kind], without_removals(kind, mapping)).id or f"{kind}-{counts[kind]}"
            )
            if block_id in written:
                raise InputError(Problem(f"two blocks have the id `{block_id}`", mapping.line_of(("id",))))
            written[block_id] = kind, Mapping({**mapping.data, "id": block_id}, mapping.lines)
        except TooLargeError:
            raise
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    allowance = BlockAllowance()
    return {
        block_id: _block(kind, with_inherited(block_id, written, allowance))
        for block_id, (kind, _) in written.items()
    }


def _block(kind: str, mapping: Mapping) -> WrittenBlock:
    if not mapping.data.get("from"):
        raise InputError(
            Problem(
                f"a {kind}{' block' * (kind == 'facts')} needs `from`, a dataset, or `use`, a block",
                mapping.line_of(()),
            )
        )
    return WrittenBlock(kind, validated(BLOCK_KINDS[kind], mapping), mapping)


def _block_yaml(token: Token, params: Params) -> Mapping:
    mapping = yaml_text.load(token.content, first_line=(token.map or [0])[0] + 2)
    try:
        return Mapping(filled(mapping.data, params), mapping.lines)
    except BlockError as error:
        raise InputError(Problem(str(error), mapping.line_of(error.path))) from None
