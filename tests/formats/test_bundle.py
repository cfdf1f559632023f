import bz2
import gzip
import io
import lzma
import random
import stat
import tarfile
import tracemalloc
import zipfile

import openpyxl
import pytest

from results.formats.archives.unpack import Unpacker
from results.formats.column_hints import ColumnHints
from results.formats.combine import combine_files
from results.formats.folders.bundle import read_bundle
from results.formats.options import ReadOptions, parse_options
from results.formats.problems import InputError, NoResultsError, TooLargeError

A = b"test,qps\nscan,10\n"
B = b"test,qps\nscan,12\n"
BAD = b"test,qps\nscan,10\nscan,12,5\n"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members, *special):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for name, kind in special:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, "a.csv"
            archive.addfile(entry)
    return out.getvalue()


def tgz(members):
    return gzip.compress(tarred(members), 1, mtime=0)


def bundle_of(*files, options=()):
    return read_bundle(iter(files), parse_options(options), ColumnHints())


def names(bundle):
    return [file.name for file in bundle.files]


def skipped(bundle):
    return {problem.file: problem.message for problem in bundle.skipped}


archives = pytest.mark.parametrize("pack", [zipped, tarred, tgz])


@archives
def test_members_are_named_from_the_archives_folder_and_read_in_order(pack):
    bundle = bundle_of(("runs/a.bin", pack({"x//2.csv.gz": gzip.compress(B), "./x/读.csv": A, "1.csv": A})))
    assert names(bundle) == ["runs/1.csv", "runs/x/2.csv", "runs/x/读.csv"]
    assert bundle.files[1].data == B
    assert bundle.files[1].rows.frame["m:qps"].to_list() == [12]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression_is_told_by_content(suffix, module):
    assert names(bundle_of((f"x.csv.{suffix}", module.compress(A)))) == ["x.csv"]
    assert [(file.name, file.data) for file in bundle_of(("", module.compress(A))).files] == [("", A)]
    assert names(bundle_of(("", module.compress(tarred({"x.csv": A}))))) == ["x.csv"]


def test_text_that_resembles_a_magic_number_is_a_plain_file():
    assert names(bundle_of(("a.zip", b"BZh9,qps\nscan,1\n"))) == ["a.zip"]
    mustard = b"test,qps\n".ljust(256, b"x") + b"mustard,1\n"
    assert names(bundle_of(("a.tar", mustard))) == ["a.tar"]


def test_a_workbook_is_a_file():
    out = io.BytesIO()
    openpyxl.Workbook().save(out)
    unpacker = Unpacker(several=False)
    unpacker.add("a.xlsx", out.getvalue())
    assert not unpacker.several
    unpacker.add("all.zip", zipped({"b.xlsx": out.getvalue()}))
    assert list(unpacker.files) == ["a.xlsx", "b.xlsx"]


@archives
def test_stray_files_are_listed(pack):
    stray = {"empty.txt": b"", "plot.png": PNG, "__MACOSX/._a.csv": A, "x/.DS_Store": A, ".git/HEAD": A}
    stray |= {
        "in.zip": zipped({"b.csv": B}),
        "in.tar.gz": tgz({"b.csv": B}),
        "cut.tgz": tgz({"b.csv": B})[:20],
    }
    bundle = bundle_of(("all", pack({"a.csv": A, **stray})))
    assert names(bundle) == ["a.csv"]
    assert list(skipped(bundle)) == sorted(stray)
    assert "inside an archive" in skipped(bundle)["in.tar.gz"]


def test_links_and_devices_are_listed():
    special = {"hard": tarfile.LNKTYPE, "null": tarfile.CHRTYPE, "soft": tarfile.SYMTYPE}
    bundle = bundle_of(("a.tar", tarred({"a.csv": A}, ("x", tarfile.DIRTYPE), *special.items())))
    assert list(skipped(bundle)) == list(special)
    link = zipfile.ZipInfo("link.csv")
    link.external_attr = stat.S_IFLNK << 16
    assert list(skipped(bundle_of(("a.zip", zipped({"a.csv": A, link: B, "x/": b""}))))) == ["link.csv"]


@archives
@pytest.mark.parametrize("path", ["../a.csv", "x/../../a.csv", "/a.csv", "x\\..\\a.csv", "C:\\a.csv"])
def test_a_path_out_of_the_archive_is_refused(pack, path):
    with pytest.raises(InputError, match="not a relative path"):
        bundle_of(("a", pack({path: A})))


def test_one_name_is_one_file():
    assert names(bundle_of(("a.csv", A), ("a.csv.gz", gzip.compress(A)))) == ["a.csv"]
    with pytest.raises(InputError, match=r"a\.csv: two different files"):
        bundle_of(("a.csv", A), ("x.zip", zipped({"a.csv": B})))


def test_zips_that_cannot_be_opened_say_why():
    encrypted = bytearray(zipped({"a.csv": A}))
    encrypted[encrypted.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(InputError, match="encrypted"):
        bundle_of(("a.zip", bytes(encrypted)))
    with pytest.raises(InputError, match="other than deflate"):
        bundle_of(("a.zip", zipped({"a.csv": A}, zipfile.ZIP_BZIP2)))


def test_a_damaged_tar_never_loses_a_file_silently():
    whole = tarred({"a.csv": A, "b.csv": B})
    for damaged in (whole[:1024], whole[:1100], whole[:1540], whole[:1024] + b"?" + whole[1025:]):
        with pytest.raises(InputError, match="corrupt or cut short"):
            bundle_of(("a.tar", damaged))


@pytest.mark.parametrize("pack", [zipped, tarred, tgz, lambda members: lzma.compress(tarred(members))])
def test_damage_is_an_input_error(pack):
    whole = pack({"a.csv": A, "x/" + "long" * 40: gzip.compress(B, mtime=0)})[:3584]
    chance = random.Random(1)
    refused = 0
    for _ in range(400):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(len(whole)) + 1])])
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            Unpacker(several=False).add("a", bytes(data))
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("pack", [zipped, tgz, lambda members: gzip.compress(members["a.csv"], 1)])
def test_inflating_stops_at_the_limit(pack, set_limits):
    set_limits(file_bytes=100_000, archive_bytes=200_000, files=10)
    packed = pack({"a.csv": b"1" * 30_000_000})
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        bundle_of(("a", packed))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


@archives
def test_limits_are_exact_and_span_the_call(pack, set_limits):
    files = [("a", pack({"a.csv": A, "b.csv": B})), ("c.csv", A)]
    exact = {"file_bytes": len(A), "archive_bytes": 3 * len(A), "files": 3}
    set_limits(**exact)
    assert len(bundle_of(*files).files) == 3
    for limit, most in exact.items():
        set_limits(**exact | {limit: most - 1})
        with pytest.raises(TooLargeError, match=f"limit of {most - 1}"):
            bundle_of(*files)


def test_faults_of_twenty_files_are_reported_together():
    with pytest.raises(InputError) as caught:
        bundle_of(("a.csv", A), *[(f"bad{number:02}.csv", BAD) for number in range(25)])
    assert {problem.file for problem in caught.value.problems} == {f"bad{n:02}.csv" for n in range(20)}


def test_a_single_file_keeps_its_error():
    with pytest.raises(NoResultsError) as caught:
        bundle_of(("a.csv", b""))
    assert [problem.file for problem in caught.value.problems] == ["a.csv"]
    with pytest.raises(NoResultsError) as caught:
        bundle_of(("", b""))
    assert caught.value.problems[0].file is None


def test_nothing_readable_says_why():
    with pytest.raises(InputError, match="none of the 2 files") as caught:
        bundle_of(("a.txt", b""), ("b.png", PNG))
    assert [problem.file for problem in caught.value.problems] == [None, "a.txt", "b.png"]
    with pytest.raises(InputError, match="empty"):
        bundle_of(("a.zip", zipped({})))


def test_a_path_pattern_picks_the_files():
    files = [("out/t4.csv", A), ("notes.csv", BAD)]
    bundle = bundle_of(*files, options=[("extract", r"path=t(?P<threads>\d+)")])
    assert names(bundle) == ["out/t4.csv"]
    assert "does not match" in skipped(bundle)["notes.csv"]
    with pytest.raises(InputError, match="regular expression"):
        bundle_of(*files, options=[("extract", "path=(")])


def test_a_named_column_must_be_in_some_file():
    files = [("a.csv", A), ("b.csv", b"test,p99\nscan,3\n")]
    assert len(bundle_of(*files, options=[("better", "P99=lower")]).files) == 2
    with pytest.raises(InputError, match="did you mean `p99`"):
        bundle_of(*files, options=[("better", "p999=lower")])


def test_a_column_may_be_named_as_its_header_is_written():
    long = zipped({"a.csv": b"test,p99 (ms)\nscan,3\n"})
    assert bundle_of(("a", long), options=[("metrics", "p99 (ms)")]).files[0].rows.metrics[0].unit == "ms"
    wide = zipped({"a.csv": b"test,old,new\nscan,3,4\n"})
    options = [("metrics", "old,new"), ("across", "build"), ("value", "qps")]
    assert bundle_of(("a", wide), options=options).files[0].rows.frame["d:build"].to_list() == ["old", "new"]


@pytest.mark.parametrize("names", [("a.csv", "b.csv"), ("b.csv", "a.csv")])
def test_a_metric_with_a_unit_in_only_some_files_is_refused(names):
    def combined(bare, **options):
        files = zip(names, (b"test,latency\nx," + bare + b"\n", b"test,latency\ny,2 s\n"), strict=True)
        bundle = read_bundle(files, ReadOptions(**options), ColumnHints())
        return sorted(combine_files([(file.name, file.rows) for file in bundle.files]).frame["m:latency"])

    with pytest.raises(
        InputError, match=f"no unit in `{names[0]}`, but is in s in `{names[1]}`.*`unit=latency="
    ):
        combined(b"10")
    assert combined(b"10", unit={"latency": "ms"}) == [10, 2000]
    assert combined(b"0") == [0, 2]
