import pytest

from tests.formats.reading import table, values, warned


@pytest.mark.parametrize(
    "header",
    [
        "min,p95,max",
        "lat_min_ms,lat_p99.9_ms,lat_max_ms",
        "Min (ms),95th percentile (ms),Max (ms)",
        "min,median,max",
    ],
)
def test_a_percentile_far_out_of_range_is_missing(header):
    rows = table(f"test,{header}\na,1.5,0,31.5\nb,1.5,32.1,31.5\nc,1.5,900.5,31.5\n")
    assert values(rows, rows.metrics[1].name) == [32.1]
    assert warned(rows, "2 cells with a percentile").line == 2


@pytest.mark.parametrize(
    "text",
    [
        "test,min_us,p99_ms\na,900.5,1.5\n",
        "test,write_latency_min,read_latency_p99\na,900.5,1.5\n",
        "test,min,p99\na,900.5,1.5\nb,800.5,1.2\nc,700.5,1.1\n",
        "test,p99,max\na,0.4,0\n",
        "test,flops\na,1.5e9\nb,1.2e18\n",
        "test,time_ns\na,4294967000\nb,4194967000\n",
        "test,rss_bytes\na,4294967295\nb,4096\n",
    ],
)
def test_values_that_can_be_true_are_kept(text):
    assert not any(table(text).frame.select("^m:.*$").null_count().row(0))


@pytest.mark.parametrize("huge", ["18446744073709551615", "9223372036854775807", "3.07e17", "4294967295"])
@pytest.mark.parametrize("name", ["qps", "latency_us"])
def test_a_wrapped_counter_is_missing(name, huge):
    rows = table(f"test,{name}\na,1201.5\nb,{huge}\nc,1190.5\n")
    assert values(rows, name) == [1201.5, 1190.5]
    assert warned(rows, "wrapped").line == 3
