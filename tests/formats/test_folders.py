"""What only the whole folder can tell: side files from damaged runs, kinds of file, and copies."""

import gzip

import pytest

from reports.analysis.local import read_files
from results.formats import reader
from results.formats.column_hints import ColumnHints
from results.formats.combine import combine_files
from results.formats.folders.bundle import read_bundle
from results.formats.folders.kinds import remembered
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem, TooLargeError, condensed
from tests.formats.test_bundle import BAD, PNG, A, B, names, skipped, zipped

JSON = b'{\n"test": "a",\n"qps": 5.5\n}\n'
VMSTAT = (
    b"procs -----------memory---------- ---swap-- -----io---- -system-- ------cpu-----\n"
    b" r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st\n"
    + b" 1  0      0 812340  10240 204800    0    0     5     9  101  202  3  1 96  0  0\n"
    * 3
)
RUNS = {"run1.csv": A, "run2.csv": B}
RIVALS = {"go.csv": A, "node-js.csv": B}


def folder(files, **options):
    return read_bundle(files.items(), ReadOptions(**options), ColumnHints())


@pytest.mark.parametrize(
    ("others", "name", "data", "verdict"),
    [
        (RUNS, "run3.csv", b"", "failed"),
        (RUNS, "run3.csv", b"test,qps\n", "failed"),
        (RUNS, "next/run1.csv", b"ERROR 2003: cannot connect\n", "failed"),
        (RUNS, "run3.csv.gz", gzip.compress(A)[:-9], "failed"),
        (RUNS, "run3.csv", BAD, "broken"),
        (RUNS, "extra.csv", BAD, "broken"),
        (RUNS, "run1.err", b"", "skipped"),
        (RUNS, "todo-list.csv", b"", "skipped"),
        (RUNS, "parts.csv", b"part,price\na,5\nb,6,7\n", "skipped"),
        (RUNS, "backup.zip", zipped({"a.csv": A})[:-9], "skipped"),
        (RIVALS, "rust.csv", b"", "failed"),
        (RIVALS, "stderr.csv", b"", "skipped"),
        (RIVALS, "notes.csv", b"We ran these on Monday.\n", "skipped"),
        ({"a1.json": JSON, "a2.json": JSON}, "a3.json", JSON[:-6], "failed"),
        ({**RUNS, "run1.vmstat": VMSTAT}, "run2.vmstat", b"", "skipped"),
        ({"run1.vmstat": VMSTAT}, "results.csv", BAD, "broken"),
        ({"old.zip": zipped(RUNS)}, "new.zip", zipped(RIVALS)[:-9], "broken"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_gives_no_rows_is_judged_by_the_others(others, name, data, verdict):
    if verdict == "broken":
        with pytest.raises(InputError) as caught:
            folder({**others, name: data})
        assert {problem.file for problem in caught.value.problems} == {name}
        return
    bundle = folder({**others, name: data})
    failed = [file.name for file in bundle.files if file.rows.frame["failed"].count()]
    assert (failed, list(skipped(bundle))) == (([name], []) if verdict == "failed" else ([], [name]))


def test_results_that_look_like_settings_are_read_beside_their_like_or_as_a_table():
    def listed(value):
        return "".join(f"case_{'x' * n} {value if n % 2 else 1371}\n" for n in range(10)).encode()

    assert len(folder({"old/a.txt": listed(977), "new/a.txt": listed(0)}).files) == 2
    log = b"".join(b"option_%s = off\n" % (b"x" * n) for n in range(30)) + b"\ntest  qps\nscan  5\nload  7\n"
    assert names(folder({"a.log": log, "status.txt": listed(0)})) == ["a.log"]


def test_a_file_over_the_limit_refuses_only_its_own_set(set_limits):
    set_limits(file_bytes=1000)
    assert "over the limit" in skipped(folder({**RUNS, "core": PNG * 99}))["core"]
    with pytest.raises(TooLargeError, match=r"run3\.csv"):
        folder({**RUNS, "run3.csv": A * 99})


def test_roles_pass_only_among_like_files():
    chosen, measured = b"size,qps\n10,5.5\n20,6.5\n40,7.5\n", b"program,size\nls,1371\ncp,977\n"
    bundle = folder({"a.csv": chosen, "b.csv": b"size,qps\n1371,5.5\n", "c.csv": measured})
    assert [file.rows.dimensions for file in bundle.files] == [["size"], ["size"], ["program"]]
    hints = remembered(ColumnHints(), [file.rows for file in bundle.files])
    assert [reader.read(each, hints=hints).dimensions for each in (chosen, measured)] == [
        ["size"],
        ["program"],
    ]


@pytest.mark.parametrize(
    ("main", "name", "side", "apart"),
    [
        (b"test,value\na,5 ms\n", "mem.csv", b"test,value\na,7 MB\n", "value_size"),
        (b"test,latency (s)\na,5\n", "ping.csv", b"host,hops,latency\nx,3,7\n", "latency_unitless"),
    ],
)
def test_unlike_measures_get_names_apart_that_outlast_the_folder(main, name, side, apart):
    files = folder({"run1.csv": main, "run2.csv": main, name: side}).files
    assert combine_files([(file.name, file.rows) for file in files]).frame[f"m:{apart}"].sum() == 7
    hints = remembered(ColumnHints(), [file.rows for file in files])
    assert all(reader.read(file.data, hints=hints).metrics == file.rows.metrics for file in files)


def test_unlike_units_within_a_set_are_refused():
    files = folder({"a.csv": b"test,value\na,900 ms\n", "b.csv": b"test,value\na,1 MB\n"}).files
    with pytest.raises(InputError, match=r"in MB here.* in ms"):
        combine_files([(file.name, file.rows) for file in files])


@pytest.mark.parametrize(
    ("options", "read"),
    [
        ({"exclude": ["old"]}, "r/a.csv r/new/b.csv r/new/c.tsv"),
        ({"exclude": ["r/*"]}, "r/new/b.csv r/new/c.tsv r/old/b.csv"),
        ({"include": ["*.csv"], "exclude": ["new/b.*", "ld"]}, "r/a.csv r/old/b.csv"),
        ({"include": ["r/**.tsv", "old/"]}, "r/new/c.tsv r/old/b.csv"),
        ({"include": ["r/**/b.csv"]}, "r/new/b.csv r/old/b.csv"),
        ({"paths": ["r/{build}/b.csv"]}, "r/new/b.csv r/old/b.csv"),
    ],
)
def test_options_choose_the_files(options, read):
    files = {"r/a.csv": A, "r/old/b.csv.gz": gzip.compress(A), "r/new/b.csv": B, "r/new/c.tsv": B}
    for bundle in (folder(files, **options), folder({"all.zip": zipped(files)}, **options)):
        assert names(bundle) == read.split()
        assert len(bundle.skipped) == 2 * ("paths" in options)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("old/mem.txt", "new/mem.txt", 2),
        ("run1.txt", "run2.txt", 2),
        ("run1.txt", "run11.txt", 2),
        ("8.0/a.csv", "8.0.1/a.csv", 2),
        ("pg/mem.txt", "pg-tuned/mem.txt", 2),
        ("a.csv", "a copy.csv", 1),
        ("a.csv", "a (1).csv", 1),
        ("a.csv", "a.csv.bak", 1),
        ("2026-01-05.csv", "latest.csv", 1),
        ("pg/a.csv", "pg-backup/a.csv", 1),
    ],
)
def test_the_same_bytes_are_a_copy_only_under_a_longer_name(first, second, count):
    kept, _, _ = read_files([(first, A), (second, A), ("pg-tuned/qps.txt", B)], ReadOptions(), ColumnHints())
    assert {file.name for file in kept} == {"pg-tuned/qps.txt", *[first, second][:count]}


def test_warnings_come_once_for_each_kind():
    alike = [Problem(f"{n} cell{'s' * (n > 1)} of `m{n}` missing", n, file=f"{n}.csv") for n in range(1, 6)]
    other = [Problem("no header", 1, file="1.csv"), Problem("no header", 9, file="1.csv")]
    first, *rest = condensed([*alike, *other])
    assert str(first) == "1.csv:1: 1 cell of `m1` missing (5 files, also 2.csv, 3.csv, ...)"
    assert (len(first.files), rest) == (5, other)
    assert condensed([first, *rest]) == [first, *rest]


def test_a_long_text_is_searched_only_at_its_ends(monkeypatch):
    monkeypatch.setattr("results.formats.folders.attempts.LONG_BYTES", 1000)
    noise, table = "still waiting for the server\n" * 3000, "\ntest  qps\nscan  12\nget  15\n\n"
    files = {"end.log": noise * 2 + table, "deep.txt": noise + table + noise}
    bundle = read_bundle(
        [(name, text.encode()) for name, text in files.items()], ReadOptions(), ColumnHints()
    )
    assert ([each.name for each in bundle.files], [each.file for each in bundle.skipped]) == (
        ["end.log"],
        ["deep.txt"],
    )
