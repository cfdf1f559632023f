"""What scripts print: records of `key: value` lines, a table in a log, bare numbers and `time`."""

import pytest

from results.formats import reader
from results.formats.problems import NoResultsError
from results.formats.rows import FAILED
from tests.formats.reading import metrics, refusal, table, tuples, values, warned

TABLE = "name    time     speed\nzip     1.2 s    310.5 MB/s\nxz -9   800 ms   1.2 GB/s\n"
ROWS = [("zip", 1.2, 310.5), ("xz -9", 0.8, 1200)]
NOISE = "".join(f"step {n} loaded {n * 37} rows in 0.{n % 9}2 s\n" for n in range(12))
PREFIX = "2024-03-01 10:00:01,123 INFO "
TIME = "\nreal\t1m1.250s\nuser\t0m1.100s\nsys\t0m0.010s\n"


def run(minute, path, requests):
    return (
        f"start_time: 2025-01-02T10:{minute}:00\npath: {path}\nserver: otter\nlatency_percentile_99: 875\n"
        f"duration: 600{minute}216\nrequests_num: {requests}\nerrors_status: 3\n"
        f"end_time: 2025-01-02T10:{minute}:59\n\n"
    )


def test_records_of_timed_runs():
    rows = table(run(10, "/a", 14516) + run(11, "/db", 4582))
    assert (rows.dimensions, rows.notes, rows.warnings) == (
        ["path", "server"],
        ["start_time", "end_time"],
        [],
    )
    assert values(rows, "requests_num", path="/db") == [4582]
    assert [better for _, _, better in metrics(rows)] == ["lower", "none", "higher", "lower"]


@pytest.mark.parametrize("text", [run(10, "/a", 14516), run(10, "/a", 14516) + run(11, "/a", 14517)])
def test_a_start_is_a_note_in_one_record_and_in_repeats(text):
    assert table(text).dimensions == ["path", "server"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Elapsed: 1.2 s", [(1.2,)]),
        ("threads=8\nqps=1234.5\n", [("8", 1234.5)]),
        ("size = 4096\nrows = 1500\ntime = 1.25\nswaps = 0\n", [("4096", 1500, 1.25, 0)]),
        (f"{NOISE}Build: 1.25 s (cold)\nSpeed: 3.41 ns/day\nBye\n", [(1.25, 3.41)]),
        (f"{PREFIX}worker 1 done, 12 items\n" * 9 + f"{PREFIX}Elapsed: 1.25 s\n", [(1.25,)]),
        ("\tUser time (seconds): 4.39\n\tElapsed time (h:mm:ss or m:ss): 1:04.5\n", [(4.39, 64.5)]),
        ("test: a\nqps: 11\ntest: b\ntest: c\nqps: 13\n", [("a", 11), ("b", None), ("c", 13)]),
        ("test: a\nqps: 11\n\nqps: 12\ntest: b\n", [("a", 11), ("b", 12)]),
        ("test: a\nqps: 11\n\ncache: on\ntest: b\nqps: 12\n", [("a", None, 11), ("b", "on", 12)]),
        ("host: h\n\ntest: a\nqps: 11\n\ntest: b\nqps: 12\n", [("h", "a", 11), ("h", "b", 12)]),
        (
            "threads: 1\ntest: a\nqps: 11\ntest: b\nqps: 12\n"
            "threads: 2\ntest: a\nqps: 21\ntest: b\nqps: 22\n",
            [("1", "a", 11), ("1", "b", 12), ("2", "a", 21), ("2", "b", 22)],
        ),
        (
            "n: 1\nqps: 11\nn: 2\nqps: 19\nwall: 2.5 s\n",
            [(None, None, 2.5), ("1", 11, None), ("2", 19, None)],
        ),
        ("Read:\n  avg: 1.2 ms\nWrite:\n  avg: 2.2 ms\n", [("Read", 1.2), ("Write", 2.2)]),
        (
            "# a\n## x\ntime: 1.21\n## y\ntime: 1.22\n# b\n## x\ntime: 1.23\n## y\ntime: 1.24\n",
            [("a / x", 1.21), ("a / y", 1.22), ("b / x", 1.23), ("b / y", 1.24)],
        ),
        (
            "-[ RECORD 1 ]-+--\nquery | a\ntime  | 1.31\n-[ RECORD 2 ]-+--\nquery | b\ntime  | 2.31\n",
            [("a", 1.31), ("b", 2.31)],
        ),
        ("Time: 1.25 s (cold)\nTime: 0.31 s (warm)\n", [(1.25, 0.31)]),
        ("version: 8.0 (beta)\nqps: 11.5\n", [("8.0 (beta)", 11.5)]),
        ("Writing\nto disk\ntime =  3.5 , rate =  50.5  MiB/s\nDone\n", [(3.5, 50.5)]),
        (
            "a level=3 time=1.25\nok\nnext one\nb level=3 time=1.5\nok\nbye\n",
            [("a", "3", 1.25), ("b", "3", 1.5)],
        ),
        ("app start time: 1674129575.308\napp end time: 1674129579.869\napp run time: 4.561\n", [(4.561,)]),
        ("heap: 1.234\nmerge: 2.345\n", [("heap", 1.234), ("merge", 2.345)]),
    ],
)
def test_records(text, expected):
    assert tuples(table(text)) == expected


def test_a_key_that_one_record_has_twice_is_not_averaged():
    rows = table("Time: 2.51 s\nRate: 201.5 req/s\nMean: 10.1 ms\nWait: 10.2 ms\nWait: 0.51 ms\n")
    assert tuples(rows) == [(2.51, 201.5, 10.1)]
    assert warned(rows, "`Wait`").line == 4


def test_a_bad_value_in_a_record_is_an_error():
    assert refusal("test: a\nqps: 11\n\ntest: b\nqps: abc\n\ntest: c\nqps: 13\n").line == 5


@pytest.mark.parametrize(
    "text",
    [
        "Architecture:  x86_64\nCPU(s):        8\nModel name:    Otter 9\nCPU MHz:       2893.202\n",
        "host: a\nport: 5432\ntimeout: 30 s\nwarmup_time: 10\nduration: 60\nmode: fast\n",
        "processor : 0\nvendor : Otter\nmodel : A\ncpu MHz : 2100.1\n\n"
        "processor : 1\nvendor : Otter\nmodel : A\ncpu MHz : 2200.3\n",
        "cpu: 8 cores\nnet: 10Gbit/s\n",
        "    time     |usr sys| read  writ| int   csw \n"
        + "13-03 01:20:31| 80   1|   0    88M|  91k   31k\n" * 3,
        "-[ RECORD 1 ]--+--\nbuffers_clean | 12\nbuffers_alloc | 345\nwal_lsn       | 0/16B3748\n",
        "1712345678123\n",
        "1712345678\n1712345679\n1712345699\n",
    ],
)
def test_descriptions_settings_and_instants_are_no_results(text):
    refusal(text, kind=NoResultsError)


def test_a_simulations_progress_is_no_table_of_results():
    refusal(
        "".join(
            f"Writing a checkpoint now\n\n  Step   Time\n  {n}00    {n}.6\n\nEnergies (kJ)\n" for n in (4, 8)
        )
    )


def test_a_message_under_one_repeat_does_not_set_it_apart():
    assert table("time: 1.21\n" * 4 + "Deleting: a.dat\n" + "time: 1.22\n").dimensions == []


def test_a_pid_file_is_no_result():
    assert "`pid`" in refusal("4411\n", name="server.pid", kind=NoResultsError).message


@pytest.mark.parametrize(
    "text",
    [
        "loading " * 100 + "12 of 40\n" + ("loading " * 100 + "\n") * 90 + NOISE + TABLE,
        NOISE + TABLE + NOISE,
        TABLE + "Finished 2 tests in 2.0 s\n",
        "Version: 3.4\nArray size: 268.4 MB (=0.3 GB)\n" + TABLE + "\nTotal time:  43.3 s\n",
        "1 2 3\n" * 9 + "\n" + TABLE,
        "epoch=1 loss=0.3 time=1.2\n" * 20 + TABLE,
        "".join(PREFIX + line for line in (NOISE + TABLE).splitlines(keepends=True)),
        NOISE + "name,time,speed\nzip,1.2 s,310.5 MB/s\nxz -9,800 ms,1.2 GB/s\nbye 12\n",
        "tick 1\n" * 2100
        + "| name | time | speed |\n|--|--|--|\n"
        + "| zip | 1.2 s | 310.5 MB/s |\n| xz -9 | 800 ms | 1.2 GB/s |\n",
        NOISE
        + "name      time     speed\n----      ----     -----\n"
        + "zip   :   1.2 s    310.5 MB/s\nxz -9 :   800 ms   1.2 GB/s\n",
    ],
    ids=range(10),
)
def test_a_table_in_a_log(text):
    rows = table(text)
    assert tuples(rows) == ROWS
    assert warned(rows, "outside the table")


def test_tables_in_a_log_keep_their_titles():
    rows = table(f"{NOISE}threads 1\n{TABLE}{NOISE}threads 8\n{TABLE}")
    assert tuples(rows) == [(title, *row) for title in ("threads 1", "threads 8") for row in ROWS]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TABLE.replace("1.2 s", "abc  "), 14),
        (TABLE.replace("800 ms", "abc   "), 15),
        (TABLE + "lz4     3.1 s\n", 16),
    ],
)
def test_a_damaged_table_in_a_log_is_an_error(text, line):
    assert refusal(NOISE + text).line == line


def test_a_tools_output_is_found_at_the_end_of_a_long_log():
    rows = table(("compiling " * 100 + "\n") * 70 + "BenchmarkScan-8   1000   1234 ns/op\nPASS\n")
    assert rows.format == "go"


@pytest.mark.parametrize(
    ("text", "expected", "unit"),
    [
        ("1.23\n", [1.23], None),
        ("1.23s", [1.23], "s"),
        ("1.2 s\n900 ms\n\n1.1 s\n", [1.2, 0.9, 1.1], "s"),
        ("1.2 1.3 1.25", [1.2, 1.3, 1.25], None),
        ("1.2 s, 900 ms", [1.2, 0.9], "s"),
        ("[1.2,1.3]", [1.2, 1.3], None),
        ("1,05\n1,31\n", [1.05, 1.31], None),
    ],
)
def test_bare_numbers_are_repeats(text, expected, unit):
    rows = table(text)
    assert (values(rows, "value"), rows.metrics[0].unit, rows.dimensions, rows.warnings) == (
        expected,
        unit,
        [],
        [],
    )


def test_unlike_numbers_in_a_line_are_columns():
    assert tuples(table("8,1200.5,3.2")) == [(8, 1200.5, 3.2)]


@pytest.mark.parametrize(
    "text",
    [
        TIME,
        TIME.replace(".", ","),
        "12\n13\n14\n15\n" + TIME,
        "real 61.25\nuser 1.10\nsys 0.01\n",
        "   61.25 real    1.10 user    0.01 sys\n",
        "1.10user 0.01system 1:01.25elapsed 2%CPU (0avgtext+0avgdata 1840maxresident)k\n",
        "./a 1  1.10s user 0.01s system 2% cpu 1:01.25 total\n",
    ],
)
def test_the_output_of_time(text):
    rows = table(text * 2)
    assert [values(rows, name) for name in ("real", "user", "sys")] == [[61.25] * 2, [1.1] * 2, [0.01] * 2]


def test_timed_commands_keep_their_titles_and_failures():
    rows = table(f"== gcc\nsum 42\n{TIME}== tcc\nCommand exited with non-zero status 1\n{TIME}")
    assert [row[0] for row in tuples(rows)] == ["gcc", "tcc"]
    assert rows.frame[FAILED].is_null().to_list() == [True, False]


def test_a_named_field_may_pad_its_number():
    rows = reader.read(b"impl=a  threads=1 qps=  3.06\nimpl=bb threads=2 qps= 13.21\n")
    assert (rows.dimensions, rows.frame["m:qps"].to_list()) == (["impl", "threads"], [3.06, 13.21])
