"""Passwords in attached files. In each case `@@` stands for the password."""

import gzip
import io
import random
import zipfile

import pytest

from reports.render.prose.attached import diff_lines
from reports.render.prose.masking import _PIECE, masked_file, masked_text

WITH_A_PASSWORD = [
    "[client]\r\nuser = root\r\npassword        = @@\r\nport = 3306\r\n",
    "\ufeffpassword=@@",
    "#loose-password2\t=\t'@@'  # old",
    'password = "@@"',
    "wsrep_sst_auth=@@\nmaster-password=@@\n",
    "primary_conninfo = 'host=db password=@@ port=5432'",
    "db.example.com:5432:*:bench:@@",
    'requirepass @@\nmasterauth "@@"\nmaxmemory 1gb',
    "redis-server --requirepass @@ --port 1",
    "| report_password | @@ |\n| port | 3306 |",
    "report_password\t@@\n",
    "diset tpcc mysql_pass @@\ndiset tpcc pg_superuserpass @@",
    "machine h login kim password @@",
    "db:\n  rootPassword: @@\n  port: 1",
    "- name: MYSQL_ROOT_PASSWORD\n  value: @@\n",
    '{"user":"kim","password":"@@","port":1}',
    '{"command": "mysql -p@@", "mean": 1.5}',
    '["sysbench", "--mysql-password", "@@", "run"]',
    "<username>kim</username><password>@@</password><port>1</port>",
    '<property name="db.password" value="@@"/>',
    '<entry key="password">@@</entry>',
    "<svg><title>mysql -p@@</title></svg>",
    "export DB_PASS=@@\nAWS_SECRET_ACCESS_KEY=@@\nGITHUB_TOKEN=@@",
    "PGPASSWORD=@@ pgbench -c 8",
    "MYSQL_PWD='@@' mysql -e 'select 1'",
    "sysbench --mysql-password=@@ --threads=8",
    "bench --password \\\n  @@ --threads 8",
    "mysql -p@@ -P3306 -uroot",
    "mysqldump -u root \\\n  -p'@@' db",
    "redis-benchmark -h h -a @@ -n 1",
    "mongosh -u kim -p @@ --quiet",
    "sqlcmd -U sa -P @@ -Q x",
    "curl -u kim:@@ http://h/",
    "curl -H 'Authorization: Bearer @@' h",
    "DATABASE_URL=postgres://kim:@@@db:5432/x",
    "redis://:@@@h/0",
    "jdbc:mysql://h:3306/db?user=kim&password=@@&useSSL=false",
    "Server=h;Uid=kim;Pwd=@@;Database=x",
    "root:@@@tcp(h:3306)/db",
    "CREATE USER kim IDENTIFIED WITH caching_sha2_password BY '@@';",
    "ALTER ROLE kim WITH PASSWORD '@@';",
    "SET PASSWORD FOR kim = '@@';",
    "-----BEGIN RSA PRIVATE KEY-----\n@@\n@@\n-----END RSA PRIVATE KEY-----",
]
WITHOUT = """\
password_history = 5
default_authentication_plugin = mysql_native_password
mysql_native_password=ON
password_encryption = scram-sha-256
innodb_ft_max_token_size = 84
password =
port = 3306
bypass = always
Access denied (using password: NO)
ask for the password if you need it
mysql -u root -p -P3306 --protocol=tcp
ms per token: 12.5
pass: 12, fail: 0
--- PASS: TestScan (0.01s)
http://h:8080/users/kim@example.com
2030-01-31T12:00:00:001:x
"""


@pytest.mark.parametrize("password", ["hunter2", "Pä$s/w0rd!#*", "123456"])
def test_only_the_password_is_masked(password):
    for text in WITH_A_PASSWORD:
        assert masked_file(text.replace("@@", password).encode()).decode() == text.replace("@@", "***")


@pytest.mark.parametrize(
    "text",
    ["password=@@", "password = @@", "pass: @@", "x --password='@@' -y", "password: |\n  @@\n  @@\nport: 1"],
)
@pytest.mark.parametrize("password", ["horse battery staple", "*horse,staple", '-horse"staple'])
def test_a_password_is_masked_whole(text, password):
    masked = masked_text(text.replace("@@", password).encode())
    assert b"horse" not in masked
    assert b"staple" not in masked


def test_a_password_is_masked_wherever_a_long_file_is_cut():
    for before in range(_PIECE - 20, _PIECE + 1, 4):
        assert masked_text(b"." * before + b"\npassword = hunter2\n").endswith(b"\npassword = ***\n")


def test_other_settings_and_figures_stay():
    assert masked_text(WITHOUT.encode()).decode() == WITHOUT


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16", "utf-32"])
def test_the_encoding_stays(encoding):
    assert masked_file("# é\npassword=hünter2\n".encode(encoding)) == "# é\npassword=***\n".encode(encoding)


def zipped(data, name="etc/my.cnf"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, data)
    return file.getvalue()


def test_an_archive_with_a_password_is_kept_back():
    for pack in (zipped, gzip.compress, lambda data: zipped(data, ".git/config")):
        assert masked_file(pack(b"password=hunter2\n")) is None
        assert masked_file(harmless := pack(b"port=1\n")) == harmless


@pytest.mark.parametrize(
    "pack",
    [
        lambda data: zipped(data, "/etc/my.cnf"),
        lambda data: zipped(zipped(data), "inner.zip"),
        lambda data: gzip.compress(data)[:-4],
        lambda data: gzip.compress(gzip.compress(data)),
    ],
)
def test_an_archive_that_cannot_be_searched_whole_is_kept_back(pack):
    assert masked_file(pack(b"password=hunter2\n")) is None


def test_a_diff_shows_that_a_password_changed():
    files = {"a": "password=one\nport=1\n", "b": "password=two\nport=1\n"}
    assert diff_lines(files.get, "a", "b")[3:] == ["-password=***", "+password=***"]


def test_any_text_keeps_its_lines_and_its_encoding():
    chance = random.Random(1)
    pieces = [piece for text in WITH_A_PASSWORD for piece in text.replace("@@", " à ").split(" ")]
    for _ in range(2000):
        text = "".join(chance.choices([*pieces, *" \r\n\"'\\" * 20], k=12))
        assert len(masked_text(text.encode()).decode().splitlines()) == len(text.splitlines())
