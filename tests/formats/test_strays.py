"""A results folder holds other files too."""

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import read_bundle
from results.formats.options import ReadOptions
from results.formats.problems import InputError

STRAYS = {
    "README.md": "| test | qps |\n|---|---|\n| a | 5 |\n",
    "setup.md": "| Item | Value |\n|---|---|\n| CPU | Xeon 8375C |\n| Cores | 32 |\n"
    "| RAM | 128 GB |\n| Disk | NVMe |\n",
    "run.sh": "sleep 10\nsleep 20\nexit 0\n",
    "load.sql": "INSERT INTO t VALUES (1, 2, 3);\nINSERT INTO t VALUES (4, 5, 6);\n",
    "redis.conf": "port 6379\ntimeout 0\ndatabases 16\n",
    "config.json": '{"threads": 8, "duration": 60, "table_size": 1000000}',
    "config.yaml": "threads: 8\nduration: 60\nmax_latency: 50\n",
    "package.json": '{"name": "x", "version": "1.0.0",}',
    "disk.txt": "Filesystem  Size  Used Avail Use% Mounted on\n/dev/sda1    50G   20G   30G  40% /\n"
    "tmpfs        16G     0   16G   0% /run\n",
    "files.txt": "total 8\n-rw-r--r-- 1 ann ann 120 2024-03-14 09:00 a\n"
    "-rw-r--r-- 1 ann ann 340 2024-03-14 09:01 b\n",
    "sizes.txt": "12K\t./a\n340K\t./b\n",
    "vm.txt": "nr_free_pages 12345\nnr_zone_inactive_anon 77\nnr_zone_active_anon 912\n",
    "vars.txt": "Variable_name\tValue\nautocommit\tON\nback_log\t80\nport\t3306\n",
    "app.jsonl": '{"level":"error","msg":"refused","pid":1234,"code":111}\n'
    '{"level":"info","msg":"retry","pid":1234,"code":0}\n',
    "counters.txt": "".join(f"Counter_{'x' * n}\t{n % 2 * 1237 * n}\n" for n in range(30))
    + "Lock_time\t123\n",
    "policy.json": '{"policy": {"phases": {"hot": {"max_age": 30, "shards": 1024}}}}',
    "go.log": "goos: linux\ngoarch: amd64\nBenchmarkScan\n--- FAIL: BenchmarkScan\nFAIL\n",
}


def folder(name, text):
    return read_bundle(
        [("good.csv", b"test,iops\na,5\n"), (name, text.encode())], ReadOptions(), ColumnHints()
    )


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_file_is_listed(name):
    bundle = folder(name, STRAYS[name])
    assert [file.name for file in bundle.files] == ["good.csv"]
    assert [problem.file for problem in bundle.skipped] == [name]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("config.csv", "test,qps\na,5\n"),
        ("out.txt", "read 1234\nwrite 345\n"),
        ("run.my8.cnf", "tps = 12.5 (without initial connection time)\n"),
    ],
)
def test_results_are_read_under_an_unlikely_name(name, text):
    assert name in [file.name for file in folder(name, text).files]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "thing,foo\na,5\nb,abc\n"),
        ("a.txt", "test  qps\na  5\nb  abc\n"),
        ("a.md", "| case | old | new |\n|---|---|---|\n| a | 5 | abc |\n| b | 6 | 7 |\n"),
        ("a.out", "a,5,6\nb,6,7\nc,abc,8\n"),
        ("a.jsonl", '{"test": "a", "qps": 5}\n{"test": "b", "qps": 6}\n{"test": "c", "qps": abc}'),
    ],
)
def test_a_table_with_a_bad_cell_is_fatal_only_among_its_like(name, text):
    assert [(problem.file, bool(problem.line)) for problem in folder(name, text).skipped] == [(name, True)]
    files = [(f"old/{name}", text.replace("abc", "7").encode()), (f"new/{name}", text.encode())]
    with pytest.raises(InputError) as caught:
        read_bundle(files, ReadOptions(), ColumnHints())
    assert [(problem.file, bool(problem.line)) for problem in caught.value.problems] == [
        (f"new/{name}", True)
    ]


def test_by_itself_such_a_file_is_read():
    [file] = read_bundle([("README.md", STRAYS["README.md"].encode())], ReadOptions(), ColumnHints()).files
    assert file.rows.frame.height == 1
