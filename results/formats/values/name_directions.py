"""What a metric's name says was measured, and which way is better."""

import re
from itertools import pairwise

from results.formats.rows import Better
from results.formats.text import word_set
from results.formats.values.names import (
    COMPARISONS,
    COSTS,
    FAULTS,
    HIGHER,
    PERCENT_RANK,
    PERCENTILE,
    SOFT_COSTS,
    SPREADS,
    THROUGHPUTS,
    is_token_rate,
    words,
)
from results.formats.values.units import WORK, is_multiple, unit_kind

# These give a direction where nothing else does, and no role: `precision` and `loss` also name settings.
_SCORES = word_set(
    "acc precision f1 auc auroc auprc psnr ssim bleu rouge miou iou dice ndcg mrr top1 top5 sensitivity "
    "specificity mcc availability reward"
)
_LOSSES = word_set("loss drop degradation penalty slowdown")
_DEMERITS = _LOSSES | word_set("ram vram rmse mse mae mape perplexity ppl wer lpips fid bpp")
_RATED = dict.fromkeys(("success", "hit", "pass", "win"), True) | dict.fromkeys(
    ("miss", "failure", "fail"), False
)
# The metric in `eval/accuracy`, and the rate in `tokens/s/request`.
_INNER = re.compile(r"(?:train|eval|test|val|validation) / (.+)|(.+ / (?:s|sec|second)) / \w+")
_COUNTING = word_set("total active num n model count")
_FINISHED = word_set("served processed completed done generated handled")
_DONE = word_set("transfer flop steps")
_PASSED = word_set("pass passed ok met")  # as in `p99_pass`
_TURNING = word_set(
    "saved saving savings reduction improvement avoided prevented freed reclaimed met "
    "without within under below battery headroom"
)
_UNDIRECTED = SPREADS | word_set("limit target budget uptime free available idle interval timeout")
_DIFFERENCES = COMPARISONS | word_set(
    "minus overhead offset skew drift bias residual saved saving savings slack headroom margin remaining "
    "growth increase decrease reduction regression slope trend relative rel dev deviation error err ci bound "
    "log log2 log10 ln z zscore corr correlation"
)
_TIMES = word_set(
    "latency latencies lat rtt ttfb ttft delay time duration elapsed runtime walltime wall real"
)


def guess_better(name: str, unit: str | None) -> Better:
    parts, kind = words(name), unit_kind(unit)
    if _UNDIRECTED.intersection(parts) - ({"timeout"} if "errors" in parts else set()):
        return "none"
    # `FLOPs` and `total_flops` count operations.
    is_count = "/" not in parts and ("FLOPs" in name or ("flops" in parts and _COUNTING & {*parts}))
    if _is_turned(parts) or is_count or (not kind and not _PASSED.isdisjoint(parts[-1:])):
        return "none"
    if inner := _INNER.fullmatch(" ".join(parts)):
        return guess_better(inner[1], unit) if inner[1] else guess_better(inner[2], "1/s")
    if is_token_rate(parts):
        return "higher"
    if FAULTS.intersection(parts):
        return "none" if parts == ("error",) else "lower"  # alone, it is as often a margin of error
    above, below = (parts[: parts.index("/")], parts[-1]) if "/" in parts else (parts, None)
    higher, lower = HIGHER.intersection(above), COSTS.intersection(above)
    if (higher or lower) and not (kind == "count/time" and lower == {"cycles"}):
        is_unclear = lower or kind == "time" or _LOSSES.intersection(parts)
        return "none" if higher and is_unclear else "higher" if higher else "lower"
    if not kind and is_multiple((unit or "").removesuffix("/s")):
        return "higher"
    if kind in ("count/time", "size/time"):
        # Work per second is throughput. Reads or context switches per second are neither good nor bad.
        return "higher" if not below or not above or _is_work(above) else "none"
    if below in WORK or (unit or "").endswith("/op") or kind in ("time", "energy"):
        return "lower"
    better = _better_of_score(name)
    timed = SOFT_COSTS.intersection(parts) or (better == "none" and any(map(PERCENTILE.fullmatch, parts)))
    if timed and not {"score", "speed", "ops", "hit", "hits"}.intersection(parts):
        return "lower"
    return better


def _is_turned(parts: tuple[str, ...]) -> bool:
    """Return whether a word turns a cost round, as in `time_saved` and `requests_without_errors`."""
    at = next((index for index, word in enumerate(parts) if word in _TURNING), None)
    if at is None or parts[0] == "reduction":  # also a kind of work
        return False
    # `latency_under_load` is a latency, but `latency_under_slo` is not.
    is_condition = parts[at] in ("without", "within", "under", "below") and {"slo", "sla"}.isdisjoint(parts)
    return not is_condition or (
        (HIGHER | COSTS | SOFT_COSTS | FAULTS).isdisjoint(parts[:at])
        and not any(map(PERCENTILE.fullmatch, parts[:at]))
    )


def _better_of_score(name: str) -> Better:
    parts = words(name)
    if COMPARISONS.intersection(parts) - {"ratio"} or {"size", "weight", "scale", "total"}.intersection(
        parts
    ):
        return "none"
    for word, after in pairwise(parts):
        if word in _RATED and after in ("rate", "ratio", "pct", "percent", "%"):
            return "higher" if _RATED[word] else "lower"
    if _DEMERITS.intersection(parts) or (parts[-1:] == ("line",) and PERCENT_RANK.match(name)):
        return "lower"
    return "higher" if _SCORES.intersection(parts) or "mAP" in name else "none"


def is_time(name: str, unit: str | None) -> bool:
    if unit:
        return unit_kind(unit) == "time"
    named = any(word in _TIMES or PERCENTILE.fullmatch(word) for word in words(name))
    return named and guess_better(name, None) == "lower"


def is_throughput(name: str, unit: str | None) -> bool:
    if unit:
        return (unit_kind(unit) or unit).endswith(("/time", "/s", "/min"))
    return not THROUGHPUTS.isdisjoint(words(name))


def is_difference(name: str) -> bool:
    """Return whether values of this name may be below zero, though they are in seconds or per second."""
    return name[:1] in ("Δ", "∆", "δ") or " - " in name or not _DIFFERENCES.isdisjoint(words(name))


def _is_work(parts: tuple[str, ...]) -> bool:
    word = parts[-2] if parts[1:] and parts[-1] in _FINISHED else parts[-1]  # `queries served`
    return word == "t" or not (WORK | _DONE).isdisjoint((word, word[1:])) or unit_kind(word) == "size"
