import openpyxl
import pytest

from sspp_mesa.errors import InputError
from sspp_mesa.tracks.sheet import read_sheet


@pytest.fixture
def read(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).touch()

    def read(text, saved_as="utf-8", **options):
        (tmp_path / "sheet.csv").write_bytes(text.encode(saved_as))
        return read_sheet(tmp_path / "sheet.csv", **options)

    return read


def cells(rows):
    return [(row.file.name, row.treatment, row.arena, row.arena_cm, row.end, row.group) for row in rows]


ROW = [("a.csv", "none", "circle:1,2,3", 11.5, 90, "007")]


@pytest.mark.parametrize(
    "text",
    [
        'file,treatment,arena,arena_cm,end,group\na.csv,none,"circle:1,2,3",11.5,90,007',
        "\ufeffMy study\r\n\r\nFile;Treatment;Arena;Arena (cm);End (s);Tank;Sex\r\n"
        "a.csv;none;circle:1,2,3;11,5;0:01:30;007;f\r\n;;;;;;\r\n",
        "group\tfps\tend\tarena_cm\tarena\ttreatment\tfile\n007\tNA\t90 s\t11.5 cm\tcircle:1,2,3\t none \t.\\a.csv\n",
    ],
)
def test_every_way_to_save_a_sheet_gives_the_same_rows(read, text):
    assert cells(read(text)) == ROW


def test_a_workbook_is_a_sheet_too(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["file", "treatment", "arena", "arena_cm", "end", "group"], ROW[0]):
        book.active.append(row)
    book.save(tmp_path / "sheet.xlsx")
    assert cells(read_sheet(tmp_path / "sheet.xlsx")) == ROW


def test_a_sheet_that_is_not_unicode_needs_its_encoding(read):
    with pytest.raises(InputError, match="--encoding"):
        read("file,treatment\na.csv,témoin\n", "cp1252")
    assert read("file,treatment\na.csv,témoin\n", "cp1252", encoding="cp1252")[0].treatment == "témoin"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n", 'no column "file"'),
        ("file,fps\n", "lists no recordings"),
        ("file,fps\nc.csv,1\n", "line 2: there is no file"),
        ("file,treatmnet\na.csv,x\n", 'If that means "treatment"'),
        ("file,start (min)\na.csv,1\n", "another unit"),
        ("file,arena,fps,start\na.csv,circle:1,2,3\n", "in quotes"),
        ("file,arena\na.csv,cirle\n", 'Did you mean "circle"'),
        ("file,fps\na.csv,0\n", "above 0"),
        ("file,start,end\na.csv,9,5\n", "before the end"),
        ("file;end\na.csv;1.200\n", "two ways"),
        ("file,treatment\na.csv,x\nb.csv,\n", "line 3 has no treatment"),
        ("file,treatment\na.csv,drug\nb.csv,Drug\n", "differ only in case"),
        ("file,start,end\na.csv,0,60\n./a.csv,30,\n", "lines 2 and 3 hold the same positions"),
    ],
)
def test_a_slip_in_the_sheet_is_named(read, text, cause):
    with pytest.raises(InputError, match=f"sheet.csv: .*{cause}"):
        read(text)
