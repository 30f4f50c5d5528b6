"""Progress outlives the kernel, and no kernel or file format loses any of it."""

import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

import gdlib as gd
from gdlib.exercises import memory


@pytest.fixture
def progress_directory(tmp_path, monkeypatch):
    shell = SimpleNamespace(kernel=None, starting_dir=tmp_path)
    monkeypatch.setattr(memory, "get_ipython", lambda: shell)
    monkeypatch.delenv("GDLIB_FORGET", raising=False)
    monkeypatch.setattr(gd.exercises.mean_square, "verdict", None)
    directory = tmp_path / ".gdlib-progress"
    directory.mkdir()
    return directory


def check_right_answer():
    return gd.exercises.mean_square.check(lambda v: (v * v).mean())


@pytest.mark.parametrize(
    "content", [b"[1, 2]", b'[["a", 1]]', b"null", b'"text"', b'{"cut', b"\xff\x00\xfe", b""]
)
def test_a_file_of_another_format_is_backed_up(progress_directory, content, capsys):
    (progress_directory / "exercises.json").write_bytes(content)
    assert "Solved 0 of" in repr(gd.exercises.progress())
    assert check_right_answer()
    assert "Solved 1 of" in repr(gd.exercises.progress())
    [backup] = progress_directory.glob("*.bak")
    assert backup.read_bytes() == content
    assert backup.name in capsys.readouterr().out


@pytest.mark.parametrize("value", ["solved", ["correct"], {"status": "correct"}, 1, None])
def test_an_unknown_status_counts_as_open_and_is_kept(progress_directory, value):
    path = progress_directory / "exercises.json"
    path.write_text(json.dumps({"mean_square": value, "mse_cost": value}))
    assert "Solved 0 of" in repr(gd.exercises.progress())
    assert "○ open: mean_square" in repr(gd.exercises.progress("mean_square"))
    check_right_answer()
    assert json.loads(path.read_text()) == {"mean_square": "correct", "mse_cost": value}


def test_a_path_that_cannot_be_opened_does_not_stop_a_check(progress_directory):
    (progress_directory / "exercises.json").mkdir()
    assert check_right_answer()
    assert "Solved 0 of" in repr(gd.exercises.progress())


@pytest.mark.parametrize(
    "remove_key",
    [
        lambda entries: entries.__delitem__("first"),
        lambda entries: entries.pop("first"),
        lambda entries: entries.popitem(),
        lambda entries: entries.clear(),
    ],
)
def test_removal_keeps_another_kernels_keys(progress_directory, remove_key):
    entries = gd.exercises.remembered("scores")
    gd.exercises.remembered("scores")["earlier"] = 0
    entries["first"] = 1
    gd.exercises.remembered("scores")["later"] = 2
    remove_key(entries)
    assert gd.exercises.remembered("scores") == {"earlier": 0, "later": 2}


def test_simultaneous_writes_are_all_kept(progress_directory):
    def write_key(number):
        gd.exercises.remembered("scores")[str(number)] = number

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_key, range(40)))
    assert sorted(gd.exercises.remembered("scores").values()) == list(range(40))


def test_progress_outlives_the_kernel_and_a_fresh_copy(tmp_path):
    def run_in_new_kernel(code):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
        return "".join(out.get("text", "") for out in notebook.cells[0].outputs)

    start = "from gdlib import exercises as e\n"
    run_in_new_kernel(start + "e.mean_square.check(lambda v: (v * v).mean())")
    output = run_in_new_kernel(
        start + "print(e.progress('mean_square'))\n"
        "def stub(v): raise NotImplementedError\n"
        "e.mean_square.check(stub)\nprint(e.progress())"
    )
    assert "Solved 1 of 1" in output and "Solved 1 of" in output.splitlines()[3] and "✓○" in output
