from benchsite.client import gate_text
from benchsite.client.gate import Judgement


def test_a_summary_with_long_names_fits_in_a_comment():
    cell = {"table": "main", "dims": {"test": "é" * 700}, "metric": "qps", "failures": ["crashed"]}
    text = gate_text.markdown(Judgement(0.05, failed_checks=[cell] * 100), "A study", None)
    assert 50_000 < len(text.encode()) < 65_536
    assert text.endswith("`crashed` |\n\nThe rest is only in the log.\n")
