"""Small inputs that are over the default limits, or stand for something that is."""

import gzip
import io
import struct
import tarfile
import zipfile
import zlib

import polars as pl

from tests.formats.test_bundle import tarred, zipped

MIB = 2**20
SMALL = b"test,qps\nscan,10\n"


def gzipped(piece, times, start=b""):
    """gzip members may follow one another, so the large text is never made."""
    return gzip.compress(start) + gzip.compress(piece) * times


def zip_of_zeros(name, megabytes, stated=None):
    """With `stated`, the entry claims that size, and has the checksum to match."""
    packer = zlib.compressobj(wbits=-15)
    stream = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + packer.flush()
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(name, stream)
        [entry] = archive.infolist()
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, stated or megabytes * MIB
        entry.CRC = zlib.crc32(bytes(stated or 0))
        archive.writestr("xl/workbook.xml" if name == "[Content_Types].xml" else "a.csv", SMALL)
    return out.getvalue()


def tar_of_zeros(name, megabytes):
    entry = tarfile.TarInfo(name)
    entry.size = megabytes * MIB
    return gzipped(bytes(MIB), megabytes + 1, entry.tobuf())


def zip_of_a_million_entries():
    one = zipped({"a": b""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    directory = one[start:end] * 1_000_000
    return one[:start] + directory + struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(directory), start, 0)


def parquet_of_zeros(rows):
    out = io.BytesIO()
    pl.select(qps=pl.repeat(0, rows, dtype=pl.Int8)).write_parquet(out)
    return out.getvalue()


def wide(columns, rows):
    header = ",".join(f"m{number}" for number in range(columns))
    return (header + "\n" + (",".join(["1"] * columns) + "\n") * rows).encode()


def workbook(part):
    return zipped(
        {"[Content_Types].xml": "<Types/>", "xl/workbook.xml": "<workbook/>", "xl/styles.xml": part}
    )


# By name: what makes the body, the query, the status, and words of the refusal.
UPLOADS = {
    "gzip": (lambda: gzipped(bytes(MIB), 4096), "", 413, "limit of 256 MB"),
    "zip": (lambda: zip_of_zeros("new/a.csv", 2000), "", 413, "limit of 256 MB"),
    "zip that lies": (lambda: zip_of_zeros("z.csv", 2000, stated=1)[:-1], "", 422, "corrupt"),
    "tar": (lambda: tar_of_zeros(".git/x", 4096), "", 413, "1,024 MB in all"),
    "gzip in a zip": (lambda: zipped({"a.gz": gzipped(bytes(MIB), 4096)}), "", 413, "limit of 256 MB"),
    "zip in a zip": (
        lambda: zipped({"a.zip": zip_of_zeros("z", 2000)}),
        "",
        422,
        "archive inside an archive",
    ),
    "way up": (lambda: zipped({"a.csv": SMALL, "../b.csv": SMALL}), "", 422, "not a relative path"),
    "from the root": (lambda: tarred({"a.csv": SMALL, "/b.csv": SMALL}), "", 422, "not a relative path"),
    "links": (lambda: tarred({}, ("b", tarfile.SYMTYPE), ("c", tarfile.LNKTYPE)), "", 422, "a link"),
    "files": (lambda: zipped(dict.fromkeys(map(str, range(10_001)), ""), 0), "", 413, "limit of 10,000"),
    "entries": (zip_of_a_million_entries, "", 413, "limit of 10,000"),
    "xlsx": (lambda: zip_of_zeros("[Content_Types].xml", 2000), "", 413, "limit of 128 MB"),
    "xlsx that lies": (lambda: zip_of_zeros("[Content_Types].xml", 2000, stated=1), "", 422, "workbook"),
    "xlsx entities": (
        lambda: workbook('<!DOCTYPE a [<!ENTITY b "c">]>'.encode("utf-16")),
        "",
        422,
        "entities",
    ),
    "xlsx styles": (lambda: workbook("<a/>" * 2_000_000), "", 413, "more XML"),
    "parquet": (lambda: parquet_of_zeros(60_000_000), "", 413, "60,000,000 cells"),
    "columns": (lambda: wide(1001, 2), "", 413, "1,001 columns"),
    "rows filled out": (lambda: wide(1000, 100) + b"1\n" * 500_000, "", 413, "limit of 50,000,000"),
    "lines": (lambda: gzipped(b"\n" * MIB, 3, SMALL), "", 413, "limit of 2,000,000"),
    "one line": (lambda: gzipped(b"1," * MIB, 20), "", 413, "limit of 20,000,000"),
    "json": (lambda: gzipped(b"[]," * MIB, 11, b"["), "", 413, "limit of 20,000,000"),
    "empty records": (lambda: b"[{},{}]", "", 422, "no column of numbers"),
    "label": (lambda: SMALL + b"a,1\n" * 100_000, f"label=x={'y' * 3000}", 413, "written out in full"),
    "long pattern": (lambda: SMALL, f"line=(?P<a>{'a' * 2000})", 422, "limit of 2,000 characters"),
    "large pattern": (lambda: SMALL, "line=(?P<a>.{1000}.{1000})", 422, "limit of 10,000 steps"),
    "backtracking": (lambda: b"a" * 100_000 + b"!", "line=^(?P<a>(a*)*)$", 422, "no line"),
}


def block(keys):
    return f"```table\nfrom: runs\n{keys}\n```\n"


def with_param(values, text):
    return f"---\nparams:\n  p: [{','.join(['a' * 100] * values)}]\n---\n{text}"


# By name: the text, the status, and words of the refusal.
REPORTS = {
    "text": ("word " * 210_000, 413, "limit of 1 MB"),
    "blocks": (block("") * 1001, 422, "the limit is 1,000"),
    "nesting": (block("where: " + "[" * 100_000), 422, "nested more than 12 deep"),
    "aliases": (block("a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]"), 422, "aliases are not read"),
    "params": (with_param(500, block(f"metrics: [{'$p,' * 2000}]")), 413, "written out"),
    "params in one value": (with_param(500, block(f"title: {'$p ' * 20_000}")), 422, "10,000 characters"),
    "use": (block(f"id: a\nrows: [{('a' * 100 + ',') * 500}]") + block("use: a") * 900, 413, "written out"),
    "links": (f"[a]: /{'a' * 20_000}\n\n" + "[a] " * 2000, 413, "links are over"),
    "deep expression": (block(f"derive: {{x: '{'(' * 50}qps{')' * 50}'}}"), 422, "more than 20 deep"),
    "long expression": (block(f"derive: {{x: '{'(' * 100_000}'}}"), 422, "over 200 parts"),
    "derived": (block("derive:\n" + "".join(f"  x{n}: qps\n" for n in range(1001))), 422, "1,001 columns"),
}
