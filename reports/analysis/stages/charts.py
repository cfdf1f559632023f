"""What each type of chart needs of its block, and what it adds to its table."""

from reports.analysis.data import Data
from reports.analysis.errors import BlockError
from reports.analysis.language.spec import ChartBlock
from reports.analysis.stages.pareto import with_front
from reports.analysis.table import Chart, Table


def check_keys(spec: ChartBlock, data: Data) -> None:
    if spec.type == "scatter" and (len(spec.x or []), len(spec.y), len(data.metrics)) != (1, 1, 2):
        raise BlockError("a scatter chart needs one metric for `x` and another for `y`", "type")
    if spec.pareto and spec.type != "scatter":
        raise BlockError("`pareto` needs `type: scatter`", "pareto")


def chart_of(spec: ChartBlock) -> Chart:
    return Chart(spec.type, list(spec.log), spec.zero, spec.stack, spec.range)


def finished(table: Table, spec: ChartBlock) -> Table:
    return with_front(table) if spec.pareto else table
