"""What every command shares."""

from importlib.metadata import version
from unittest.mock import patch

import pytest

from benchsite.cli import main


@pytest.mark.parametrize(
    ("words", "status", "said"), [([], 2, "Send results"), (["--version"], 0, version("benchsite"))]
)
def test_without_a_command(capsys, words, status, said):
    with pytest.raises(SystemExit) as ended:
        main(words)
    assert (ended.value.code, said in "".join(capsys.readouterr())) == (status, True)


def test_ctrl_c_ends_a_local_command_without_a_traceback(cli, write):
    with patch("benchsite.cli.read.read_bundle", side_effect=KeyboardInterrupt):
        assert cli("read", write("a.csv", "test,qps\na,1\n"))[:3] == (130, "", "")


@pytest.mark.parametrize("command", ["read", "compare", "history", "draft", "render"])
def test_an_empty_folder_is_said_to_be_so(cli, tmp_path, command):
    (tmp_path / "empty").mkdir()
    assert "there are no files to read" in cli(command, str(tmp_path / "empty")).err
