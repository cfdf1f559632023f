"""The keys of a `table`, `chart` or `facts` block. The JSON Schema is generated from these models."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

T = TypeVar("T")


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _or_key(key: str) -> BeforeValidator:
    """Let `key: x` be written as just `x`."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str | int) else value)


Many = Annotated[list[T], BeforeValidator(listed)]
Fraction = Annotated[float, Field(gt=0, lt=1)]
Better = Literal["higher", "lower", "none"]
SummaryStat = Literal["geomean", "median", "min", "max", "mean", "sum"]
FOLD_STATS = ("mean", "median", "geomean", "sum", "min", "max", "stdev", "pstdev", "cv", "n")


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Condition(Keys):
    any_of: Many[str | None] | None = Field(None, alias="in", description="Values or patterns to keep")
    none_of: Many[str | None] = Field([], alias="not", description="Values or patterns to leave out")
    min: str | None = None
    max: str | None = None


def _as_condition(value: Any) -> Any:
    if not isinstance(value, dict):
        return {"in": listed(value)}
    return {**value, "in": listed(value["in"])} if "in" in value else value


class Last(Keys):
    over: str | None = Field(None, description="An ordered dimension; default: the runs")
    n: int = Field(ge=1)


class Group(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)
    __pydantic_extra__: dict[str, Many[str]] = Field(init=False)

    by: str

    @property
    def patterns(self) -> dict[str, list[str]]:
        return self.__pydantic_extra__


class Reduce(Keys):
    over: Many[str] = Field(min_length=1, description="Dimensions, or `repeats`")
    stat: list[str] | str = Field(description=f"{', '.join(FOLD_STATS)}, or a percentile such as p99")
    partial: bool = Field(False, description="Fold whichever parts there are, even where others have more")


class Derived(Keys):
    expr: str
    unit: str | None = None
    better: Better | None = None


class NamedBase(Keys):
    value: str


class Compare(Keys):
    along: str
    base: str | NamedBase | None = Field(None, description="A value, `first`, `previous` or `best`")
    pairs: dict[str, Annotated[list[str], Field(min_length=2, max_length=2)]] = {}
    within: Many[str] = []
    display: Literal["ratio", "percent", "difference", "share"] = Field("ratio", alias="as")

    @property
    def rule(self) -> str:
        """Return `first` or `previous` where the order of the values chooses the baselines, or else ""."""
        base = self.base or "first"
        return str(base) if base in ("first", "previous") and not self.pairs else ""

    @model_validator(mode="after")
    def _one_way(self) -> "Compare":
        if self.pairs and self.base is not None:
            raise ValueError("give `base` or `pairs`, not both")
        if self.display == "share" and (self.pairs or self.base is not None):
            raise ValueError("a share has no `base` or `pairs`: it is a part of the total")
        return self


class Color(Keys):
    mode: Literal["band", "range", "shade", "none"] = "band"
    band: Fraction = 0.05
    range: Annotated[float, Field(gt=0, le=0.5)] = 0.25


def _as_color(value: Any) -> Any:
    if isinstance(value, dict):
        return {"mode": "range" if "range" in value else "band", **value}
    return {"mode": value}


class Thresholds(Keys):
    alpha: Fraction = Field(0.05, description="The largest q of a `changed` cell")
    effect: float = Field(0.02, ge=0, description="The smallest effect of a `changed` cell")
    band: Fraction | None = Field(
        None, description="Holds an `equivalent` interval; default: the colour band"
    )
    noise: float = Field(0.1, gt=0, description="Repeats whose stdev / mean is above this are noisy")


def _as_same_names(value: Any) -> Any:
    names = listed(value)
    return {name: name for name in names} if all(isinstance(name, str) for name in names) else value


class Drill(Keys):
    block: str
    on: Annotated[dict[str, str], BeforeValidator(_as_same_names)] | None = None


class Block(Keys):
    """The keys that tables and charts share."""

    id: str = Field("", pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$", max_length=80)
    title: str = ""
    hidden: bool = Field(
        False, description="Computed for `use`, `join`, `drill` and prose, but not displayed"
    )
    dataset: str = Field("", alias="from")
    use: str | None = None
    paths: Many[str] = Field([], description="Patterns over files' names, whose `{names}` become dimensions")
    split: dict[str, Many[str]] = Field({}, description="The same over a dimension's values")
    where: dict[str, Annotated[Condition, BeforeValidator(_as_condition)]] = {}
    last: Annotated[Last, _or_key("n")] | None = Field(None, description="Keeps the newest so many runs")
    group: dict[str, Group] = {}
    repeats: Many[str] = Field(
        [], description="What may differ between repeats: dimensions, `file`, parameters"
    )
    reduce: Many[Reduce] = []
    join: Many[str] = []
    derive: dict[str, Annotated[Derived, _or_key("expr")]] = {}
    check: dict[str, str] = {}
    metrics: Many[str] = []
    order: dict[str, list[str | None] | str] = {}
    top: dict[str, Annotated[int, Field(ge=1)]] = Field(
        {}, description="Shows only the first so many values of a dimension"
    )
    center: Literal["geomean", "median", "mean", "min", "max"] = "geomean"
    compare: Annotated[Compare, _or_key("along")] | None = None
    stats: Thresholds = Thresholds()
    changes: str | None = Field(None, description="The dimension to find change points along, or `none`")
    summary: Many[SummaryStat] = []
    facet: Many[str] = []
    rename: dict[str, dict[str, str] | str] = {}
    digits: int | None = Field(None, ge=0, le=12)
    color: Annotated[Color, BeforeValidator(_as_color)] = Color()

    @property
    def band(self) -> float:
        return self.stats.band or self.color.band


class TableBlock(Block):
    show: Many[Literal["values", "ratios", "summary", "intervals"]] = ["values", "ratios"]
    rows: Many[str] | None = None
    cols: Many[str] | None = None
    drill: Annotated[Drill, _or_key("block")] | None = None

    @property
    def shown(self) -> set[str]:
        """Return the kinds of cell that `show` names. `intervals` alone leaves the default ones."""
        kinds: set[str] = {each for each in self.show if each != "intervals"}
        return kinds if kinds or not self.show else {"values", "ratios"}


class ChartBlock(Block):
    type: Literal["bar", "line", "scatter", "box", "cdf"] = "bar"
    x: Many[str] | None = None
    y: Many[str] = []
    series: Many[str] | None = None
    log: Many[Literal["x", "y"]] = []
    zero: bool | None = Field(None, description="Start the y axis at 0; default: yes, but not for ratios")
    range: Annotated[list[float | None], Field(min_length=2, max_length=2)] | None = Field(
        None, description="The ends of the y axis"
    )
    stack: bool = Field(False, description="Put the series' bars on top of each other")
    cumulative: bool | None = Field(None, description="A histogram's counts include the smaller buckets'")
    pareto: bool = False


class FactsBlock(TableBlock):
    """A table of what differed. Of a table's keys it takes only those that choose rows and name columns."""

    along: str = Field(description="The dimension whose values' facts are compared")
    only: Many[str] = Field([], description="Patterns of the facts' names to show")
    excepted: Many[str] = Field([], alias="except", description="Patterns of those to leave out")


_FACTS_KEYS = [
    *("id", "title", "hidden", "from", "use", "paths", "split", "where", "last"),
    *("along", "only", "except", "order", "rename"),
]
BLOCK_KINDS: dict[str, type[Block]] = {"table": TableBlock, "chart": ChartBlock, "facts": FactsBlock}


class DataFiles(Keys):
    files: Many[str]
    read: dict[str, Any] = {}


class FrontMatter(Keys):
    title: str = Field("", max_length=300)
    author: Many[Annotated[str, Field(max_length=300)]] | None = None
    tags: Many[Annotated[str, Field(max_length=60)]] = []
    params: dict[str, list[str] | str] = {}
    controls: Many[str] = Field([], description="Dimensions that get a selector above the report")
    data: dict[str, DataFiles] = {}


def keys_of(model: type[BaseModel]) -> list[str]:
    if model is FactsBlock:
        return _FACTS_KEYS
    return [field.alias or name for name, field in model.model_fields.items()]
