"""Facts from tools, options and side files, and the results that each side file describes."""

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.facts.secrets import without_secrets
from results.formats.folders.bundle import FACTS_UNUSED, read_bundle
from results.formats.options import parse_options
from results.formats.problems import NoResultsError
from tests.formats.reading import refusal, table

SWITCHES = "".join(f"switch_{letter}\tON\n" for letter in "abcdefgh")
PG_SETTINGS = """\
         name         | setting | unit | min_val |  max_val
----------------------+---------+------+---------+-----------
 fsync                | on      |      |         |
 shared_buffers       | 16384   | 8kB  | 16      | 1073741823
 wal_writer_delay     | 200     | ms   | 1       | 10000
(3 rows)
"""


def bundle(files, *options):
    """A file whose text is None holds results."""
    texts = {name: text or f"test,qps\nscan,{len(name)}\n" for name, text in files.items()}
    pairs = parse_options(each.split("=", 1) for each in options)
    return read_bundle([(name, text.encode()) for name, text in texts.items()], pairs, ColumnHints())


def facts_of(name, text):
    [file] = bundle({"results.csv": None, name: text}).files
    return {name: text for each in file.rows.side_files for name, text in each.texts.items()}


@pytest.mark.parametrize(
    ("name", "text", "facts"),
    [
        (
            "my.cnf",
            "[mysqld]\nloose-io-capacity = 200 # was 100\n#ssl=0\nskip-log-bin\n[client]\npassword='a b'\n",
            {"io_capacity": "200", "skip_log_bin": "on", "client.password": "***"},
        ),
        (
            "postgresql.conf",
            "work_mem = '4MB'\t# min 64kB\nprefix = '%m # '\n",
            {"work_mem": "4MB", "prefix": "%m #"},
        ),
        (
            "redis.conf",
            "save 900 1\nsave 60 5\nrequirepass abc\n",
            {"save": "900 1; 60 5", "requirepass": "***"},
        ),
        (
            "a.txt",
            "Variable_name\tValue\nautocommit\tON\ninit_file\t\n",
            {"autocommit": "ON", "init_file": ""},
        ),
        (
            "a.txt",
            "+---+\n| Variable_name | Value |\n+---+\n| sync_binlog | 1 |\n+---+\n",
            {"sync_binlog": "1"},
        ),
        ("vars.txt", "port\t3306\ninit_file\t\n", {"port": "3306", "init_file": ""}),
        (
            "a.txt",
            PG_SETTINGS,
            {"fsync": "on", "shared_buffers": "16384 × 8kB", "wal_writer_delay": "200 ms"},
        ),
        ("a.csv", 'name,setting\nDateStyle,"ISO, MDY"\n', {"datestyle": "ISO, MDY"}),
        ("a.txt", "vm.swappiness = 60\nkernel.osrelease = 6.1\n", {"vm.swappiness": "60", "kernel": "6.1"}),
        (
            "a.txt",
            "Architecture:  x86_64\nCaches:\n  Model name:  Alder 9\n",
            {"architecture": "x86_64", "cpu": "Alder 9"},
        ),
        (
            "a.txt",
            "Linux db1 6.1.0-9 #1 SMP Mon May 8 2023 x86_64 GNU/Linux\n",
            {"os": "Linux", "host": "db1", "kernel": "6.1.0-9", "architecture": "x86_64"},
        ),
        ("my.cnf", "a = 1\na = 2#safe\n", {"a": "2"}),
        ("my.cnf.bak", "a = 1\n", {}),
        ("facts.txt", "build = PR #12\n", {"build": "PR #12"}),
        ("compose.yml", "db:\n  command:\n  - mysqld\n  - '-pabc'\n", {"db.command": "mysqld -p***"}),
        ("pg_settings.txt", "fsync|on||default\nwork_mem|64|kB|file\n", {"fsync": "on", "work_mem": "64 kB"}),
        ("pg_settings.csv", "fsync,on\n", {"fsync": "on"}),
        (
            "a.txt",
            "* 1. row *\nVariable_name: port\n  Value: 1\n* 2. row *\n"
            "Variable_name: report_password\n  Value: abc\n",
            {"port": "1", "report_password": "***"},
        ),
        (
            "sysinfo.txt",
            "name | setting\n a | 1\n(1 row)\nModel name: Alder\nMemTotal: 9 kB\nMemFree: 5 kB\n",
            {"a": "1", "cpu": "Alder", "memtotal": "9 kB"},
        ),
        (
            "a.txt",
            "# Percona Toolkit MySQL Summary Report ###\nVersion | 8.4\n# Status Counters ###\n"
            "Bytes_sent   50\nCom_insert   90\nCom_select   17\n",
            {"version": "8.4"},
        ),
        ("uname-r.txt", "6.1.0-9\n", {"kernel": "6.1.0-9"}),
        ("cmdline", "ro quiet pti=off\n", {"cmdline": "ro quiet pti=off"}),
        (
            "a.txt",
            "# Percona Toolkit System Summary Report ####\n  Kernel | 6.8\n# Processor ####\n"
            "  Models | 80xAlder 9\n# Memory ####\n   Total | 187.5G\n",
            {"kernel": "6.8", "cpu": "Alder 9", "memory.total": "187.5G"},
        ),
        (
            "config.yaml",
            "db:\n  pool: 8\n  token: abc\nmode: fast\n",
            {"db.pool": "8", "db.token": "***", "mode": "fast"},
        ),
        ("config.json", '{"db": {"pool": 8, "ssl": true}}', {"db.pool": "8", "db.ssl": "true"}),
        ("vars.txt", "Com_select\t120000\nUptime\t50\nRsa_key\tabc\n", {}),
        ("settings.txt", "PATH=/bin\nDEPLOY=abc\n", {}),
        ("notes.txt", "Plan: rerun on Monday\n", {}),
    ],
)
def test_side_files(name, text, facts):
    assert facts_of(name, text) == facts


@pytest.mark.parametrize(
    "text",
    [
        SWITCHES + "max_connections\t500\n",
        PG_SETTINGS.replace("(3 rows)", "") + SWITCHES.replace("\t", " | "),
    ],
)
def test_settings_are_never_results(text):
    assert "holds settings" in refusal(text, kind=NoResultsError).message


@pytest.mark.parametrize(
    ("results", "side_files", "owned"),
    [
        ("a/1.csv b/1.csv", "all.conf a/x.conf", ["all.conf a/x.conf", "all.conf"]),
        ("m2G_1.csv m12G_1.csv", "m2G.cnf m12G.cnf m32G.cnf", ["m12G.cnf", "m2G.cnf"]),
        (
            "out/off.csv out/on.csv",
            "conf/on.cnf conf/off.cnf conf/sysctl.conf",
            ["conf/sysctl.conf conf/off.cnf", "conf/sysctl.conf conf/on.cnf"],
        ),
        ("my8043.csv my8406.csv", "my.cnf.8.0.43 my.cnf.8.4.6", ["my.cnf.8.0.43", "my.cnf.8.4.6"]),
        ("pg15/r.csv", "pg15/pg.conf pg16/pg.conf", ["pg15/pg.conf"]),
        (
            "pg15.csv pg16.csv",
            "postgresql15.conf postgresql16.conf",
            ["postgresql15.conf", "postgresql16.conf"],
        ),
        ("mariadb/r.csv mysql/r.csv", "c/my.cnf c/mariadb.cnf", ["c/mariadb.cnf", "c/my.cnf"]),
        ("run1.csv run2.csv", "run1.facts", ["run1.facts", ""]),
    ],
)
def test_which_results_a_side_file_describes(results, side_files, owned):
    texts = {name: "b = 1\n" if "sysctl" in name else "a = 1\n" for name in side_files.split()}
    found = bundle(dict.fromkeys(results.split()) | texts)
    assert [" ".join(each.file for each in file.rows.side_files) for file in found.files] == owned
    unused = {each.file for each in found.skipped if each.message == FACTS_UNUSED}
    assert unused == {*side_files.split()} - {*" ".join(owned).split()}


def test_side_files_need_not_match_paths():
    [file] = bundle({"t8.csv": None, "my.cnf": "a = 1\n"}, "paths=t{threads}.csv").files
    assert [each.texts for each in file.rows.side_files] == [{"a": "1"}]


def test_the_machine_that_a_script_printed_above_the_results():
    rows = table("Linux db1 6.1.0 #1 SMP x86_64\nModel name:  Alder 9\n\nBenchmarkPut-8 100 5 ns/op\n")
    assert (rows.facts["cpu"], rows.facts["kernel"]) == ("Alder 9", "6.1.0")


def test_the_option_beats_what_a_tool_states_and_splits_no_rows():
    rows = table("goos: linux\ncpu: Alder\nBenchmarkPut-8 100 5 ns/op\n", "fact=goos=bsd", "fact=pti=on")
    assert {"goos": "bsd", "cpu": "Alder", "pti": "on"}.items() <= rows.facts.items()
    assert "pti" not in rows.dimensions


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("wsrep_sst_auth", "root:abc", "***"),
        ("AWS_SECRET_ACCESS_KEY", "abc", "***"),
        ("primary_conninfo", "host=a password='b c' port=1", "host=a password=*** port=1"),
        ("command", "mysql -uroot -pabc db", "mysql -uroot -p*** db"),
        (
            "command",
            "k6 --api-token abc -H 'Authorization: Bearer abc'",
            "k6 --api-token *** -H 'Authorization: ***'",
        ),
        ("conninfo", "user=a password=''b c'' port=1", "user=a password=*** port=1"),
        ("command", "sqlcmd -U sa -P abc; sshpass -p abc ssh", "sqlcmd -U sa -P ***; sshpass -p *** ssh"),
        ("user", "default on >abc ~*", "default on >*** ~*"),
        ("url", "postgres://me:abc@db/x", "postgres://me:***@db/x"),
        ("mysql_native_password", "ON", "ON"),
        ("password_encryption", "scram-sha-256", "scram-sha-256"),
        ("innodb_ft_max_token_size", "84", "84"),
    ],
)
def test_secrets_are_masked(name, text, kept):
    assert without_secrets({name: text}) == {name: kept}
