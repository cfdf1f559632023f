"""Units, and the factors between those that measure the same thing."""

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def conversion_factor(unit: str, to: str) -> float | None:
    """What to multiply a value in `unit` by to have it in `to`; None if they measure unlike things."""
    if unit == to:
        return 1.0
    if unit in _SECONDS and to in _SECONDS:
        return _SECONDS[unit] / _SECONDS[to]
    return None
