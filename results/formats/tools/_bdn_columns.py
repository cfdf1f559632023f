"""What each column of a BenchmarkDotNet summary is, and what the lines above it say."""

import re

from results.formats.rows import Metric
from results.formats.source import Source
from results.formats.text import word_set
from results.formats.tools._benchmarks import Texts, snake_case
from results.formats.tools._logs import searched_text
from results.formats.values.units import canonical_unit

# The settings that stand between `Method` and the parameters.
JOB_COLUMNS = word_set(
    "Job AnalyzeLaunchVariance EvaluateOverhead MaxAbsoluteError MaxRelativeError MinInvokeCount "
    "MinIterationTime OutlierMode RemoveOutliers Affinity EnvironmentVariables Jit LargeAddressAware "
    "Platform PowerPlanMode Runtime AllowVeryLargeObjects Concurrent CpuGroups Force HeapAffinitizeMask "
    "HeapCount NoAffinitize RetainVm Server Arguments BuildConfiguration Clock EngineFactory "
    "NuGetReferences Toolchain IsMutator IsBaseline InvocationCount IterationCount IterationTime "
    "LaunchCount MaxIterationCount MaxWarmupIterationCount MemoryRandomization MinIterationCount "
    "MinWarmupIterationCount RunStrategy TargetCount UnrollFactor WarmupCount Categories"
)
# They compare rows with each other, and reports compute their own.
COMPUTED = word_set("ratio ratiosd scaled scaledsd rank baseline alloc_ratio logicalgroup")

_LOWER = re.compile(
    r"mean|median|min|max|q[13]|p[0-9]+|gen[0-9]|allocated.*|code_size|native_memory_leak|.*_op"
)
_RENAMED = {"allocated_memory_op": "allocated", "bytes_allocated_op": "allocated", "op_s": "ops"}
_GENERATION = re.compile(r"gen_?([0-9])(?:_1k_op)?")
_UNIT_IN_HEADING = re.compile(r"(.*\S) ?\[([^\[\]]+)\]")
_BINARY = {"KB": "KiB", "kB": "KiB", "MB": "MiB", "GB": "GiB", "TB": "TiB"}
# The lines above a summary. The clock rates after the processor's name change from run to run.
_HEADER = re.compile(
    r"BenchmarkDotNet[ =]v?(?P<benchmarkdotnet>[0-9][^\s,]{0,40}), (?:OS=)?(?P<os>.{1,200})\n"
    r" {0,9}(?:Processor=)?(?!Unknown|Frequency)(?P<cpu>\w[^,\n|]{0,200}?)(?: [0-9.]{1,6}GHz[^,\n]{0,60})?"
    r"(?:, (?P<cores>.{1,80}))?\n"
)
_HOST = re.compile(r"\[Host\] {0,80}: (.{1,200})")


def header_facts(source: Source) -> Texts:
    text = searched_text(source)
    header, host = _HEADER.search(text), _HOST.search(text)
    return (header.groupdict() if header else {}) | {"host_runtime": host and host[1]}


def split_heading(heading: str) -> tuple[str, str]:
    """Split `Mean [ns]` into a metric's name and the unit as written."""
    found = _UNIT_IN_HEADING.fullmatch(heading)
    name = snake_case(found[1] if found else heading)
    if generation := _GENERATION.fullmatch(name):
        name = f"gen{generation[1]}"
    return _RENAMED.get(name, name), found[2] if found else ""


def known_unit(written: str) -> str | None:
    """Return a unit's usual spelling. BenchmarkDotNet's KB is 1024 bytes, and its `m` a minute."""
    return _BINARY.get(written) or canonical_unit({"m": "min", "?s": "us"}.get(written, written))


def metric(name: str, unit: str | None) -> Metric:
    if name == "ops":
        return Metric(name, "1/s", "higher")
    return Metric(name, unit, "lower" if _LOWER.fullmatch(name) else "none", undirected=name == "error")
