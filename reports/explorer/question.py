"""Every choice of the form. What the address leaves open is as in the overview."""

from reports.analysis.data import METRIC
from reports.analysis.overview.markdown import Keys
from reports.explorer import filters
from reports.explorer.advice import APART, Notice
from reports.explorer.choices import Choices
from reports.explorer.placing import BUCKETS, DISTRIBUTIONS, REPEATS, ROWS, SPREAD, place_words
from reports.explorer.rows import Rows, placed_in
from results.formats.shape import Shape

KINDS = {
    "table": "Table",
    "bar": "Bars",
    "stacked": "Stacked bars",
    "line": "Lines",
    "scatter": "Scatter plot",
    "box": "Box plot",
    "cdf": "Cumulative distribution",
}
VALUES = "values"
WAYS = {
    "ratio": "Ratio",
    "percent": "Percent change",
    "difference": "Difference",
    "share": "Share of the total",
    VALUES: "Values only",
}
RULES = {"(first)": "The first", "(previous)": "The one before each", "(best)": "The best in each row"}
STATS = {"median": "Median", "mean": "Mean", "min": "Minimum", "max": "Maximum"}
SUMMARIES = {"geomean": "Geometric mean", **STATS, "sum": "Total"}
FOLDS = STATS | {"p1": "1st percentile", "p99": "99th percentile", "cv": "Variation (stdev / mean)"}
ORDERS = {"best": "Best first", "worst": "Worst first", "highest": "Highest first", "lowest": "Lowest first"}
CELLS = {"": "Everything", "ratios": "No values", "intervals": "With intervals"}
AUTOMATIC = "Automatic"
NOTHING = {"": "Nothing"}


class Question:
    def __init__(self, rows: Rows, choices: Choices) -> None:
        self.rows, self.choices, self._guess = rows, choices, rows.guess
        self._names = {name: name for name in rows.dimensions if name != rows.clock}
        self.kind = choices.one("kind", "Show as", KINDS)
        compared = self._guess.get("compare", {})
        self.lead = choices.one("compare", "Compare", NOTHING | self._names, compared.get("along", ""))
        self.way = self._way(compared.get("as", "")) if self.lead else VALUES
        self.base: str | None = None  # a value, and no rule
        self.compare = self._compare(compared if compared.get("along") == self.lead else {})
        self.where = self._where()
        self.last = None
        if "last" in self._guess or Shape(dimensions=[*rows.dimensions]).is_history:
            self.last = choices.number("last", "Newest runs", self._guess.get("last", {}).get("n"))
        self.places = self._places()
        self.pooled = self._pooled()
        self.summary = self._summary()
        self.ranked, self.ranking = self._ranking()
        self.looks = self._looks()
        self.title = choices.text("title", "Title")

    def _way(self, guess: str) -> str:
        """Return how the sides are compared. Stacks and spreads have fields of their own, set to values."""
        if self.kind == "stacked":
            return self.choices.one(
                "as.parts", "As", {way: WAYS[way] for way in (VALUES, "difference", "share")}
            )
        if self.kind in DISTRIBUTIONS:
            return self.choices.one(
                "as.spread", "As", {way: WAYS[way] for way in WAYS if way != "share"}, VALUES
            )
        return self.choices.one("as", "As", WAYS, VALUES if self._guess.get("show") == [VALUES] else guess)

    def _compare(self, guess: Keys) -> Keys:
        if self.way == VALUES:
            return {}
        keys: Keys = {"along": self.lead}
        if self.way != "share":
            name, values = f"against.{self.lead}", self.rows.dimensions[self.lead].drop_nulls()
            options = RULES | filters.listed(self.lead, values, self.rows.labels(self.lead))
            options = options | {
                each: each
                for each in self.choices.given.get(name, [])
                if each not in options and each in values
            }
            base = guess.get("base", "first")
            base = base["value"] if isinstance(base, dict) else f"({base})" if f"({base})" in RULES else base
            base = self.choices.one(name, "Against", options, base)
            if base == "(first)" and self._keeps_first(guess):
                base = self.rows.first(self.lead)
            if base in values:
                self.base, keys["base"] = base, {"value": base} if f"({base})" in RULES else base
            else:
                keys["base"] = base.strip("()")
                keys |= {"within": guess["within"]} if "within" in guess and base != "(best)" else {}
        return keys | ({} if self.way == "ratio" else {"as": self.way})

    def _keeps_first(self, guess: Keys) -> bool:
        """Return whether ticks would move a baseline that is one value throughout."""
        given = self.choices.given
        ranked = given.get(
            "rank", [name for name, each in self._guess.get("order", {}).items() if each in [*ORDERS]]
        )
        is_ticked = any(given.get(f"only.{self.lead}", [])) and not any(given.get(f"except.{self.lead}", []))
        return is_ticked and self.lead not in ranked and "within" not in guess and "last" not in self._guess

    def _where(self) -> Keys:
        found = {}
        for name, values in self.rows.dimensions.items():
            guess = self._guess.get("where", {}).get(name, {}).get("in") or []
            base = self.base if name == self.lead else None
            found[name] = filters.condition(self.choices, name, values, self.rows.labels(name), guess, base)
        given = (entry.partition(".") for entry, values in self.choices.given.items() if any(values))
        for name in dict.fromkeys(
            name for kind, _, name in given if kind in filters.FILTERS and name not in found
        ):
            self.choices.notices.append(Notice(f"These rows have no `{name}`, so its filter does not apply."))
        return {name: each for name, each in found.items() if each}

    def _places(self) -> dict[str, str]:
        """Return each dimension's place, which is empty where it is automatic."""
        choices, rows, found = self.choices, self.rows, {}
        for name in [
            *rows.dimensions,
            *([METRIC] if len(rows.metrics) > 1 and self.kind != "scatter" else []),
        ]:
            options = {"": AUTOMATIC, **place_words(self.kind, name), **(FOLDS if name == rows.clock else {})}
            is_optional = name in rows.data.implicit and name not in (*placed_in(self._guess), self.lead)
            given = choices.given.get(entry := f"place.{name}", [""])[-1]
            if is_optional:
                options = {"": "Not shown", APART: AUTOMATIC} | {key: options[key] for key in options if key}
            if given not in options and given in (APART, ROWS, REPEATS, SPREAD, BUCKETS):
                options[given] = AUTOMATIC  # it is kept for the kinds that have it
            place = choices.one(entry, "Several metrics" if name == METRIC else f"Place of {name}", options)
            if place or not is_optional:
                found[name] = "" if options[place] == AUTOMATIC else place
            if name != METRIC:
                choices.fields[f"only.{name}"].below = [choices.fields[entry]]
        return found

    def _pooled(self) -> list[str]:
        """Return what else may differ between repeats: files, and what they state."""
        guess = [name for name in self._guess.get(REPEATS, []) if name not in self.rows.data.dimensions]
        if not (guess or any(self.choices.given.get("pooled", []))):
            return []
        return self.choices.many("pooled", "Repeats may differ in", {name: name for name in guess}, guess)

    def _summary(self) -> str:
        if self.kind in (*DISTRIBUTIONS, "scatter"):
            return ""
        if self.kind == "table":
            guess = self._guess.get("summary", [""])[0] if self._guess.get("kind") == "table" else ""
            summary = self.choices.one("summary", "Summary", {"": "None"} | SUMMARIES, guess)
        else:
            summary = self.choices.one("plot", "Plot", {"": "Every result"} | SUMMARIES)
        if summary == "geomean" and self.way in ("difference", "share"):
            self.choices.notices.append(Notice(f"A {self.way} has no geometric mean, so this is the mean."))
            return "mean"
        return summary

    def _ranking(self) -> tuple[str, Keys]:
        guess = {name: each for name, each in self._guess.get("order", {}).items() if each in [*ORDERS]}
        names = {name: name for name in self._names if name in self.places}
        if not (name := self.choices.one("rank", "Rank", NOTHING | names, next(iter(guess), ""))):
            return "", {}
        orders = ORDERS if self.rows.metrics[0].sign else {key: ORDERS[key] for key in ("highest", "lowest")}
        order = self.choices.one("order", "Order", orders, guess.get(name, ""))
        top = self.choices.number("top", "Keep the first", self._guess.get("top", {}).get(name))
        return name, {"order": {name: order}, "top": top and {name: top}}

    def _looks(self) -> Keys:
        choices, names = self.choices, [metric.name for metric in self.rows.metrics]
        if self.kind == "table":
            cells = choices.one("show", "Cells", CELLS)
            shown = {
                "ratios": ["ratios"] if self.compare else [],
                "intervals": [VALUES, "ratios", "intervals"],
            }
            return {"show": shown.get(cells), "color": None if self.compare else self._guess.get("color")}
        keys: Keys = {}
        if self.kind == "scatter" and len(names) == 2:
            x = choices.one("across", "Across", {name: name for name in names})
            keys = {"x": x, "y": next(name for name in names if name != x)}
        if axes := {"stacked": "", "bar": "y", "box": "y", "cdf": "x"}.get(self.kind, "xy"):
            ticked = choices.many(
                "log", "Logarithmic", {axis: f"The {axis} axis" for axis in "xy" if axis in axes}
            )
            keys["log"] = [axis for axis in axes if axis in ticked]
        return keys
