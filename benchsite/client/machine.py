"""The facts about this machine that can move a benchmark's results."""

from __future__ import annotations

import os
import platform
import re
import subprocess
from pathlib import Path

_CPU = "sys/devices/system/cpu"
_ON = {"1": "on", "0": "off"}


def machine_facts(root: Path = Path("/")) -> dict[str, str]:
    """Return those that the system states. Only Linux has them all."""

    def stated(glob: str, pattern: str = "(.+)") -> str:
        found = (re.findall(pattern, _text(path), re.MULTILINE) for path in root.glob(glob))
        return ", ".join(sorted({" ".join(text.split()) for each in found for text in each}))

    def cpuinfo(name: str) -> str:
        return stated("proc/cpuinfo", rf"^{name}\s*: (.+)")

    arm = " ".join(filter(None, [cpuinfo("CPU implementer"), cpuinfo("CPU part")]))  # it names no model
    kilobytes = (
        int(stated("proc/meminfo", r"^MemTotal: +(\d+)") or 0) or int(_sysctl("hw.memsize") or 0) / 1024
    )
    weaknesses = {path.name: _text(path) for path in sorted(root.glob(f"{_CPU}/vulnerabilities/*"))}
    flags = cpuinfo("flags")
    facts = {
        "cpu": cpuinfo("(?:model name|cpu|uarch)")
        or arm
        or _sysctl("machdep.cpu.brand_string")
        or platform.processor(),
        "cpus": str(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()),
        "arch": platform.machine(),
        "memory": f"{kilobytes / 2**20:.1f} GiB" if kilobytes else "",
        "os": stated("etc/os-release", '^PRETTY_NAME="?([^"\n]+)') or platform.system(),
        "kernel": platform.release(),
        "governor": stated(f"{_CPU}/cpu[0-9]*/cpufreq/scaling_governor"),
        "boost": {"0": "on", "1": "off"}.get(stated(f"{_CPU}/intel_pstate/no_turbo"))
        or _ON.get(stated(f"{_CPU}/cpufreq/boost"), ""),
        "smt": _ON.get(stated(f"{_CPU}/smt/active"), ""),
        "transparent_hugepage": stated("sys/kernel/mm/transparent_hugepage/enabled", r"\[(\w+)\]"),
        "pti": flags and ("on" if "pti" in flags.split() else "off"),
        **{f"mitigation.{name}": text for name, text in weaknesses.items()},
    }
    return {name: text for name, text in facts.items() if text}


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:  # such as the governor of a CPU that is offline
        return ""


def _sysctl(name: str) -> str:
    if platform.system() != "Darwin":
        return ""
    command = ["/usr/sbin/sysctl", "-n", name]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
