"""Each way of installing, into a new environment, serves from outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from importlib.util import cache_from_source
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from benchsite.cli.demo import FIRST_EXAMPLE
from tests.programs import require
from tests.running import CHECKOUT, DEADLINE, clean_environment, migrated, run, served
from tests.system.main_job import do_main_job, follow_greeting

pytestmark = pytest.mark.system

NOT_SOURCE = shutil.ignore_patterns(".git", ".venv", ".env", ".*_cache", ".hypothesis", "dist")


@pytest.fixture
def source(tmp_path):
    """A copy of the work tree, committed or not, with its bytecode."""
    return shutil.copytree(CHECKOUT, tmp_path / "a copy" / "benchsite", ignore=NOT_SOURCE)


def installing_environment():
    """The developer's own, which tells pip where its packages are, but none of their site's settings."""
    theirs = ("BENCHSITE_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHON", "GIT_DIR", "GIT_INDEX")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    pins = (CHECKOUT / "constraints.txt").as_uri()
    # Compiling every module of scipy would double the time.
    return kept | {"PIP_CONSTRAINT": pins, "PIP_BUILD_CONSTRAINT": pins, "PIP_COMPILE": "0"}


def install(requirement, venv):
    """Borrows the dependencies and the build backend."""
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))  # this leaves the checkout out
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(venv / "bin" / "python", "-m", "pip", "install", *options, requirement, env=installing_environment())
    return venv / "bin" / "benchsite"


def lend_dependencies(folder):
    """Links what benchsite says that it needs, and no more. `.ci/run` has installed those from nothing."""
    folder.mkdir()
    waiting, seen = [Requirement("benchsite")], set()
    while waiting:
        wanted = waiting.pop()
        found = distribution(wanted.name)
        for extra in {(found.name, each) for each in ("", *wanted.extras)} - seen:
            seen.add(extra)
            needs = map(Requirement, found.requires or [])
            waiting += [
                each for each in needs if not each.marker or each.marker.evaluate({"extra": extra[1]})
            ]
        for top in {path.parts[0] for path in found.files} - {"..", "__pycache__"}:
            if found.name != "benchsite" and not (folder / top).exists():
                (folder / top).symlink_to(found.locate_file(top))
    return folder


def installed_files(benchsite):
    [packages] = benchsite.parent.parent.glob("lib/*/site-packages")
    return {
        path.relative_to(packages): path.read_bytes()
        for path in packages.rglob("*")
        if path.is_file() and path.name not in ("RECORD", "direct_url.json")
    }


def lend_bytecode(source, benchsite):
    """Python takes it for a file of the same size and time."""
    [packages] = benchsite.parent.parent.glob("lib/*/site-packages")
    for installed in packages.rglob("*.py"):
        original = source / installed.relative_to(packages)
        if (compiled := Path(cache_from_source(original))).exists():
            shutil.copystat(original, installed)
            target = Path(cache_from_source(installed))
            target.parent.mkdir(exist_ok=True)
            shutil.copy(compiled, target)


def install_from_git(source, folder):
    git = [require("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "--all"], ["commit", "--message=Everything"]):
        run(*git, *command, cwd=source, env=clean_environment(folder))
    return install(f"git+{source.as_uri()}", folder / "from-git")


def install_what_the_image_is_given(source, folder):
    rules = (source / ".dockerignore").read_text().splitlines()
    context = folder / "context"
    context.mkdir()
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        (source / name).rename(context / name)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", context)
    shutil.rmtree(context)
    [wheel] = (folder / "dist").glob("*.whl")
    return install(wheel, folder / "from-wheel")


def test_git_and_the_image_s_wheel_install_the_same_files_and_those_serve(source, tmp_path):
    benchsite = install_from_git(source, tmp_path)
    assert installed_files(install_what_the_image_is_given(source, tmp_path)) == installed_files(benchsite)
    lend_bytecode(source, benchsite)
    shutil.rmtree(source)
    folder = tmp_path / "elsewhere"
    environment = clean_environment(migrated(folder))
    with served([benchsite, "serve", "--port", "0"], folder, environment, benchsite) as site:
        assert "site-packages/benchsite/examples" in site.output
        do_main_job(site)
    examples = {path.relative_to(CHECKOUT) for path in CHECKOUT.glob("examples/*/*.*")}
    assert {"benchsite" / path for path in examples} <= installed_files(benchsite).keys()


def test_scripts_start_installs_once_and_serves(source, tmp_path):
    start, folder = source / "scripts" / "start", tmp_path / "elsewhere"
    for report in source.glob("examples/*/report.md"):
        if report.parent.name != FIRST_EXAMPLE:  # test_accounts.py computes them all
            report.unlink()
    environment = installing_environment() | {"BENCHSITE_DATA_DIR": "relative", "PYTHON": sys.executable}
    environment["PYTHONPATH"] = str(lend_dependencies(tmp_path / "lent"))
    benchsite = source / ".venv" / "bin" / "benchsite"
    with served(
        [start, "--port", "0", "--demo"], folder, environment, benchsite, seconds=5 * DEADLINE
    ) as site:
        assert "Installing" in site.output
        follow_greeting(site)
        assert site.server.stop() == 0
    assert (folder / "relative" / "benchsite.sqlite3").exists()

    def installs():
        stopping = environment | {"PIP_TIMEOUT": "not a number"}  # once is enough
        done = subprocess.run([start, "--help"], env=stopping, capture_output=True, text=True)
        assert done.returncode == 0 or "Installing" in done.stderr
        return "Installing" in done.stderr

    assert not installs()
    with (source / "constraints.txt").open("a") as constraints:
        constraints.write("# changed\n")
    assert installs()


@pytest.mark.parametrize(
    ("python", "message"),
    [
        ("exit 1", "needs Python 3.11 or newer"),
        ('case "$2" in *ensurepip*) exit 1 ;; esac', "apt-get install python3-venv"),
    ],
    ids=["too old", "no venv"],
)
def test_scripts_start_says_what_is_missing(tmp_path, python, message):
    source, programs = tmp_path / "a copy", tmp_path / "bin"
    shutil.copytree(CHECKOUT / "scripts", source / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(CHECKOUT / name, source)
    programs.mkdir()
    for name in ("cat", "cksum", "dirname"):
        (programs / name).symlink_to(shutil.which(name))
    (programs / "python3").write_text(f"#!/bin/sh\n{python}\n")
    (programs / "python3").chmod(0o755)
    done = subprocess.run(
        [source / "scripts" / "start"], env={"PATH": str(programs)}, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert message in done.stderr
    assert not (source / ".venv").exists()


@pytest.mark.parametrize("has_sse4", [True, False])
def test_a_processor_without_avx2_gets_another_polars_or_the_reason(tmp_path, has_sse4):
    for name in ("scripts/setup", "pyproject.toml", "constraints.txt", ".venv/bin/pip", ".venv/bin/python"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
    shutil.copy(CHECKOUT / "scripts" / "setup", tmp_path / "scripts")
    imports = "test -e compatible" if has_sse4 else "false"
    python = f'case "$*" in *rtcompat*) touch compatible ;; *"import polars") {imports} ;; esac'
    (tmp_path / ".venv" / "bin" / "python").write_text(f"#!/bin/sh\n{python}\n")
    done = subprocess.run([tmp_path / "scripts" / "setup"], capture_output=True, text=True)
    assert (done.returncode == 0, (tmp_path / ".venv" / "installed").exists()) == (has_sse4, has_sse4)
    assert ("cannot run on this processor" in done.stderr) != has_sse4
