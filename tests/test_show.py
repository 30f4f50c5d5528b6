"""Still figures, and the files that they are saved in."""

import io
import pathlib

import numpy as np
import pytest
from PIL import Image

import gdlib as gd

PENGUINS = gd.LeastSquares(*gd.data.penguins())
RUN = gd.descend(PENGUINS, (0, -1), 0.1, 5)
pytestmark = pytest.mark.filterwarnings("error")


def test_show_in_a_script_prints_words_or_saves_a_file(capsys, tmp_path):
    gd.show((3, 0), gd.Contours(PENGUINS))
    output = capsys.readouterr().out
    assert "slope w against intercept b" in output and len(output) < 200
    gd.show((3, 0), gd.Contours(PENGUINS), file=tmp_path / "map.png")
    assert Image.open(io.BytesIO((tmp_path / "map.png").read_bytes())).width > 1300


@pytest.mark.parametrize(
    ("file_name", "signature"),
    [
        ("figure.png", b"\x89PNG"),
        ("figure", b"\x89PNG"),
        ("figure.pdf", b"%PDF"),
        ("figure.v2.PDF", b"%PDF"),
        ("figure.svg", b"<?xml"),
        ("figure.jpg", b"\xff\xd8"),
        ("figure.webp", b"RIFF"),
    ],
)
def test_the_suffix_selects_the_format(file_name, signature, tmp_path):
    gd.show(RUN, gd.CostCurve(), file=tmp_path / file_name)
    (path,) = tmp_path.iterdir()
    assert path.name == file_name
    assert path.read_bytes().startswith(signature)


def test_another_format_holds_the_same_picture_as_the_png(tmp_path):
    def draw_image(ax, _run):
        ax.imshow(np.eye(3), extent=(0, 2, -1, 1), aspect="auto")  # under contours, by its z-order
        ax.set_title("A title that the frame draws")

    thumbnails = []
    for file_name in ("figure.png", "figure.jpg"):
        gd.show(RUN, gd.Contours(draw=draw_image), gd.Surface(), file=tmp_path / file_name)
        with Image.open(tmp_path / file_name) as image:
            thumbnails.append(np.array(image.convert("L").reduce(8), float))
    assert abs(thumbnails[0] - thumbnails[1]).max() < 20


def test_a_failure_leaves_an_existing_file_intact(tmp_path, monkeypatch):
    def fill_disk(path, content):
        path.write_text("part")
        raise OSError("No space left")

    paths = [tmp_path / "figure.pdf", tmp_path / "notes.txt"]
    for path in paths:
        path.write_text("original")
    with pytest.raises(ValueError, match=r"\.png, \.pdf.*notes\.txt"):
        gd.show(RUN, gd.CostCurve(), file=paths[1])
    with pytest.raises(TypeError, match="CostCurve draws"):
        gd.show([3, 2, 1], gd.CostCurve(), file=paths[0])
    monkeypatch.setattr(pathlib.Path, "write_bytes", fill_disk)
    with pytest.raises(OSError, match="No space"):
        gd.show(RUN, gd.CostCurve(), file=paths[0])
    assert sorted(tmp_path.iterdir()) == paths
    assert [path.read_text() for path in paths] == ["original", "original"]


def test_a_missing_directory_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no directory .*absent"):
        gd.show(RUN, gd.CostCurve(), file=tmp_path / "absent" / "figure.png")
