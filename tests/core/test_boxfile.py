import numpy as np
import pytest

from figtrack import Box, InputError
from figtrack.core.boxfile import box_line, read_boxes
from support import write


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3.5,4\n5,6,7,8\n",
        "1\t2\t3.5\t4\r\n5 6  7\t8\r\n",
        "\ufeff1, 2, 3.5, 4\n\n5, 6, 7, 8\n,,,\n",
        "1;2;3,5;4\n5;6;7;8",
        'My boxes\n\nX,Y,Width,Height\n"1","2","3.5","4"\n# a remark\n5,6,7,8,\n',
        "w,h,x,y\n3.5,4,1,2\n7,8,5,6\n",
    ],
)
def test_boxes_read_the_same_however_they_were_typed(text, tmp_path):
    assert read_boxes(write(tmp_path / "boxes.txt", text)) == [Box(0, 1, 3.5, 4), Box(4, 5, 7, 8)]


@pytest.mark.parametrize("row", ["NaN,NaN,NaN,NaN", "0,0,0,0", "5,5,0,9", "nan,1,2,3"])
def test_an_absent_target(row, tmp_path):
    assert read_boxes(write(tmp_path / "boxes.txt", row)) == [None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4\n1,2,3\n", "line 2"),
        ("1,2,3,4,5\n", "line 1"),
        ("1,2,inf,4", "line 1"),
        ("x1,y1,x2,y2\n1,2,3,4", "corners"),
        ("\n", "no boxes"),
    ],
)
def test_what_is_unclear_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_boxes(write(tmp_path / "boxes.txt", text))


def test_boxes_are_written_from_one():
    assert box_line(Box(0, 0, 10.25, 20)) + box_line(None) == "1,1,10.25,20\n0,0,0,0\n"


@pytest.mark.parametrize("name", ["boxes-tabs-and-spaces.txt", "boxes-zero-row.txt"])
def test_real_files(name, real):
    rows = np.loadtxt(real / "odd" / name)
    assert read_boxes(real / "odd" / name) == [Box(x - 1, y - 1, w, h) if w else None for x, y, w, h in rows]
