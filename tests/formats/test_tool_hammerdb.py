from tests.formats.facts import failures, fixture, read_fixture, read_text, texts, values, warned


def test_a_sweep_whose_last_result_is_recalled():
    rows = read_fixture("hammerdb-4-sweep.txt")
    assert texts(rows, "users") == ["2", "4"]
    assert values(rows, "nopm", database="PostgreSQL") == [3000, 4400]
    assert failures(rows) == [None, "a virtual user failed"]


def test_the_counter_needs_an_interval():
    assert warned(read_fixture("hammerdb-4-sweep.txt"), "they are numbered; `interval`")
    rows = read_fixture("hammerdb-4-sweep.txt", interval=10)
    assert values(rows, "tpm", users="2", time="20") == [6900]
    assert not warned(rows, "`interval`")


def test_old_versions_put_tpm_first():
    rows = read_text("Vuser 1:TEST RESULT : System achieved 9000 SQL Server TPM at 2000 NOPM\n")
    assert (values(rows, "nopm", database="SQL Server"), values(rows, "tpm")) == ([2000], [9000])


def test_a_profile_keeps_users_apart_from_their_summary():
    rows = read_fixture("hammerdb-4-profile.txt")
    assert values(rows, "latency_avg", operation="NEWORD", user="2") == [3.1]
    assert values(rows, "latency_avg", operation="NEWORD", user="all") == [3.2]
    assert values(rows, "latency_p99") == [8, 8]


def test_query_times():
    rows = read_text("Vuser 1:query 14 completed in 1.5 seconds\nVuser 1:query 2 completed in 0.25 seconds\n")
    assert values(rows, "query_time", test="tproc-h", operation="query 2") == [0.25]


def test_a_query_that_failed_is_marked_though_it_completed():
    text = fixture("hammerdb-tproch-query-failed.txt")
    assert failures(read_text(text)) == [None, None, "the query failed"]
    message_only = text.replace("Query Failed : ", "")
    assert [bool(each) for each in failures(read_text(message_only))] == [False, False, True]
    assert not any(failures(read_text(message_only.replace("rows (2)", "rows (3)"))))
