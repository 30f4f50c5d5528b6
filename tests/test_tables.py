import ast
import csv
import datetime
import io
import re
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import gdlib as gd
from gdlib.tables import sheet, sources, workbooks

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "size,rooms,price\n50.5,2,1200\n80,3,2500.25\n120.75,5,4100\n"
X = [[50.5, 2], [80, 3], [120.75, 5]]
Y = [1200, 2500.25, 4100]
ROWS = [["size", "rooms", "price"], *([*x, y] for x, y in zip(X, Y, strict=True))]
CODED = "x,price\n1,7\n-999.0,8\n3,-9999\n4,9\n"
NAMED = "name,size,rooms,price\na,50.5,2,1200\nb,80,3,2500.25\nc,120.75,5,4100\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.csv"


@pytest.fixture(scope="module")
def load_content(path):
    def load_content(content, target="price", *args, **options):
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(data)
        table = gd.load_table(path, target, *args, **options)
        assert path.read_bytes() == data
        return table

    return load_content


def build_workbook(**sheets):
    book = openpyxl.Workbook()
    stream = io.BytesIO()
    for title, rows in sheets.items():
        worksheet = book.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    book.save(stream)
    return stream.getvalue()


def assert_clean(table):
    assert (table.X.tolist(), table.y.tolist()) == (X, Y)
    assert [name.lower() for name in table.names] == ["size", "rooms"]


def test_penguins_agree_with_numpy():
    table = gd.load_table(gd.data.PENGUINS_FILE, "body_mass_g")
    expected = gd.data.penguin_table()
    assert table.names == ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "year"]
    np.testing.assert_allclose(table.X.T, [expected[name] for name in table.names], rtol=1e-15)
    np.testing.assert_array_equal(table.y, expected["body_mass_g"])
    assert list(table.rows_left_out) == [5, 273]
    assert list(table.columns_left_out) == ["species", "island", "sex"]
    assert "lines 5, 273" in str(table)


FORMS = {
    "semicolons": GERMAN,
    "tabs": GERMAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "capitals": CLEAN.upper(),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Price\nHouses, flats, lofts, and more\n\n" + CLEAN,
    "export details": 'Target,price\nNote,"two\nlines"\nRows,3\n' + CLEAN,
    "group names": "House,,Money\n" + CLEAN,
    "units": CLEAN.replace("price\n", "price\nm2,,EUR\n"),
    "footnotes": CLEAN + "\nSource: us\nSee, for more, our, web, site\nA\nB\n",
    "header again": CLEAN.replace("\n80", "\nsize,rooms,price\n80"),
    "total": "id,size,rooms,price\na,50.5,2,1200\nb,80,3,2500.25\nc,120.75,5,4100\nTotal,1,1,1",
    "average": "id," + CLEAN.replace("\n", "\nn,")[:-2] + "Average (3),83.75,3.33,2600.08",
    "trailing separators": CLEAN.replace("\n", ",,\n").replace("price,,", "price"),
    "late trailing separator": CLEAN.replace("\n120", "\n" * 300 + "120").replace("4100", "4100,"),
    "empty columns": "," + CLEAN.replace(",", ",,").replace("\n", "\n,"),
    "index": FRAME.set_axis([7, 2, 4]).to_csv(),
    "index twice": FRAME.reset_index().to_csv(),
    "R": '"size" "rooms" "price"\n"1" 50.5 2 1200\n"2" 80 3 2500.25\n"3" 120.75 5 4100\n',
    "thousands": 'size,rooms,price\n50.5,2,"1,200"\n80,3,"$2,500.25"\n120.75,5,"4,100"\n',
    "German thousands": "size;rooms;price\n50,5;2;1.200\n80;3;2.500,25 €\n120,75;5;4\u00a0100\n",
    "quoted commas": 'size,rooms,price\n"50,5",2,1200\n80,3,"2500,25"\n"120,75",5,4100\n',
    "NumPy's comment": "# " + CLEAN.replace(",", " "),
    "spaces and tabs": CLEAN.replace(",", " ").replace("2 1200", "2\t1200"),
    "R with named rows": '"size","rooms","price"\n"a",50.5,2,1200\n"c",80,3,2500.25\n'
    '"b",120.75,5,4100',
    "margins": NAMED + "All,251.25,10,7800.25\n",
    "statistics": NAMED
    + "Min,50.5,2,1200\nAverage,83.8,3.3,2600\nSD,35,1.5,1453\n".replace("SD", "St Dev"),
    "describe": pd.concat([FRAME, FRAME.describe()]).to_csv(),
    "average with no label": NAMED + ",83.75,3.33,2600.08\n",
    "total on top": NAMED.replace("\na,", "\nTotal,251.25,10,7800.25\na,"),
    "subtotal": NAMED.replace("\nc,", "\nNorth total,130.5,5,3700.25\nc,"),
    "total with no label": CLEAN + "251.25,10,7800.25\n",
    "total with a foreign label": NAMED + "Yhteensä,251.25,10,7800.25\n",
    "an id": "HouseId," + CLEAN.replace("\n", "\n7,")[:-2],
    "side note": build_workbook(
        data=[[*ROWS[0], None, "slope"], [*ROWS[1], None, 41.2], *ROWS[2:]]
    ),
    "notes sheet": build_workbook(
        about=[["column", "meaning"], ["price", "euros"], ["x", "y"]], data=ROWS
    ),
    "xlsx": build_workbook(
        notes=[["About the price"]], data=[["Houses"], [], *([None, *r] for r in ROWS)]
    ),
    "xlsx of text": build_workbook(data=[line.split(";") for line in GERMAN.split()]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(load_content, form):
    assert_clean(load_content(FORMS[form]))


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        *((["面积", "价格"], e) for e in ["utf-8", "utf-8-sig", "utf-16", "gbk"]),
        (["€ − €", "m²"], "utf-8"),
        (["面积", "y"], "gbk"),
        (["Größe", "Preis €"], "cp1252"),
        (["año", "temp °C"], "cp1252"),
    ],
)
def test_encodings(load_content, names, encoding):
    table = load_content(f"{','.join(names)}\r\n1,2\r\n3,4\r\n".encode(encoding), names[1])
    assert [*table.names, table.target] == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_first_accent_may_come_late(load_content, encoding):
    table = load_content(("x,price\n" + "1,no\n" * 20_000 + "2,sí\n").encode(encoding))
    assert table.classes == ("no", "sí")


@pytest.mark.parametrize(
    ("content", "message", "arguments", "y"),
    [
        ("x;price\n1;1.200\n2;950\n", "'1.200' on line 2.*decimal=", {"decimal": ","}, [1200, 950]),
        ("x;price\n1;1.200\n2;950\n", "decimal=", {"decimal": "."}, [1.2, 950]),
        ('x,price\n1,"1,200"\n', "decimal=", {"decimal": "."}, [1200]),
        ("x,price\n1,2\n\noops,3\n", "'oops' on line 4.*missing=", {"missing": "OOPS"}, [2]),
        ("x,price\n1,2\n2,inf\n", "'inf' on line 3", {"missing": ["inf"]}, [2]),
        (
            "x,price\n" + "1,no\n2,yes\n" * 8 + "3,yse",
            "'yse' on line 18.*missing=",
            {"missing": "yse"},
            [0, 1] * 8,
        ),
        ("x\tprice\n1\t950 €\n2\t1.200 €\n", "decimal=", {"decimal": ","}, [950, 1200]),
        ("x price\n1 2.500\n2 1.200\n", "decimal=", {"decimal": "."}, [2.5, 1.2]),
        (CODED, r"'-999' on line 3.*missing=\[-999, -9999\]", {"missing": [-999, -9999]}, [7, 9]),
        (CODED, r"if not, missing=\[\]", {"missing": []}, [7, 8, -9999, 9]),
        ("x,price\n1,5\n2,6\n3,4\n4,7\n5,9999", "'9999'", {"missing": 9999}, [5, 6, 4, 7]),
        (
            "x,價格\n1,2".encode("gbk"),
            "encoding=",
            {"encoding": "gbk", "target": "價格"},
            [2],
        ),
        ("x,price,price\n1,2,3\n", r"'price \(1\)', 'price \(2\)'", {"target": "price (2)"}, [3]),
        ("x,price\n1,2".encode("utf-16-le"), "utf-16-le", {"encoding": "utf-16-le"}, [2]),
        ("x,prize,z\n1,2,3\n", "closest names are 'prize'", {"target": "prize"}, [2]),
        ("1,2\n3,4\n", "no row of column names.*header=1", {"header": 1, "target": 2}, [4]),
        (
            build_workbook(a=ROWS, b=ROWS[:2]),
            "several sheets.*sheet=.*'a', 'b'",
            {"sheet": "B"},
            [1200],
        ),
        (
            "x,цена\n1,2".encode("cp1251"),
            "encoding=",
            {"encoding": "cp1251", "target": "цена"},
            [2],
        ),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_an_error_names_the_argument_that_resolves_it(load_content, content, message, arguments, y):
    with pytest.raises(ValueError, match=message):
        load_content(content)
    assert load_content(content, **arguments).y.tolist() == y


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("x,price\n", {}, "no rows"),
        ("x,price\n1,\n", {}, "'price' is empty"),
        ("x,price\na,1\n", {}, "no numeric column"),
        ("x,price\n1,\n,2\n", {}, "Every row misses"),
        ("x,price\n1,2,5\n2,3,5\n", {}, "Line 2 has more cells"),
        ("x,price\n1,a\n2,A\n", {}, "needs numbers or 2-100 labels"),
        ("x,price\n5,2\n3,4,5\n", {}, "Line 3 has more cells"),
        ('x,price,note\n1,2,"a\n3,4,b\n', {}, "open quote"),
        ('x,price,note\n1,2,"a\n3,4,b\n5,6,"c\n', {}, "Line 2 cannot be read"),
        ("x,price\n1,2\n\nage,height\n3,4\n", {}, "'age' on line 4"),
        ("x,t,price\n1,a,2\n", {"features": ["t"]}, "'t' is text"),
        (CLEAN, {"features": ["price"]}, "other than the target"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"header": 9}, "no headings on that line"),
        (b"PK\3\4 cut short", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0", {}, "damaged"),
        ("mass (kg) price z\n1 2 3\n4 5 6\n", {}, "Line 2 has fewer cells"),
        ("x z price\n1 2 3\n4 6\n", {}, "Line 3 has fewer cells"),
        ("5.1,0.2,price\n4.9,?,price\n6.3,1.8,other\n", {}, "no row of column names"),
        ("x,kind\n1,price\n2,other\n", {}, "no such column.*'kind'"),
        ("x,unit price\n1,2\n".replace(",", "\t"), {}, "closest names are 'unit price'"),
        (CODED, {"missing": [-999]}, "'-9999' on line 4"),
        ("x,t,price\n1,2024-01-02,2\n2,2024-01-03,3", {"features": ["t"]}, "'t' is dates"),
        ("x,price\n" + "".join(f"{i},n{i}\n" for i in range(40)), {}, "'price' is text"),
    ],
)
def test_refusals(load_content, content, options, message):
    with pytest.raises(ValueError, match=message):
        load_content(content, **options)


def test_only_a_local_file_is_read(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    with pytest.raises(FileNotFoundError, match="on this computer"):
        gd.load_table((tmp_path / "a.csv").as_uri(), "price")


@pytest.mark.parametrize(("module", "limit"), [(sources, "MAX_FILE_BYTES"), (sheet, "MAX_CELLS")])
@pytest.mark.parametrize("form", ["tabs", "xlsx"])
def test_limits(load_content, monkeypatch, module, limit, form):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(ValueError, match="the limit is 5"):
        load_content(FORMS[form])


def test_a_workbook_is_measured_before_it_is_unpacked(load_content, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 10_000)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 20_000)
    with pytest.raises(ValueError, match="Unpacked.*20,000 bytes"):
        load_content(stream.getvalue())


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["Yes", "no", " YES "], ("no", "Yes")),
        (["TRUE", "FALSE", "TRUE"], ("False", "True")),
        (["Severe", "None", "Severe"], ("None", "Severe")),
        (["-", "+", "-"], ("+", "-")),
    ],
)
def test_two_labels(load_content, cells, classes):
    table = load_content("x,price\n" + "".join(f"1,{cell}\n" for cell in [*cells, "NA"]))
    assert (table.y.tolist(), table.classes) == ([1, 0, 1], classes)
    assert f"{classes[1]!r} became 1" in str(table)
    assert list(table.rows_left_out) == [5]


def test_kinds_of_column(load_content):
    day = datetime.date(2024, 1, 2)
    rows = [[day, True, "5%", "(3)", None, 1], [day, False, 0.1, "−2", None, 2]]
    table = load_content(
        build_workbook(data=[["day", "new", "rate", "gain", "note", "price"], *rows])
    )
    assert table.X.tolist() == [[1, 0.05, -3], [0, 0.1, -2]]
    assert table.columns_left_out["day"].startswith("dates")
    assert table.columns_left_out["note"] == "empty"


@pytest.mark.parametrize(
    "content",
    [
        "grade,x,price\ngood,1,2\nbad,2,3\naverage,3,4\n",
        "pupil,x,price\nAnn,1,2\nBo,7,9\nMax,3,4\n",
        "firm,x,price\nShell,1,2\nBP,7,9\nTotal Energies,3,4\n",
        "x,price\n0,0\n1,2\n2,4\n3,6\n",
        "x,price\n1,1\n2,2\n3,3\n4,4\n5,10\n",
        "x,price\n1,799\n2,499\n3,650\n4,350\n5,999\n",
    ],
)
def test_a_sample_is_not_taken_for_a_summary_or_a_code(load_content, content):
    assert len(load_content(content).y) == content.count("\n") - 1


@pytest.mark.parametrize("corner", ["", '""', "Unnamed: 0"])
def test_a_label_that_is_the_targets_name_is_not_the_header(load_content, corner):
    table = load_content(corner + ",words,spam\n0,7,ham\n1,9,spam\n2,4,ham\n", "spam")
    assert (table.X.tolist(), table.y.tolist()) == ([[7], [9], [4]], [0, 1, 0])


def test_a_typical_row_after_a_blank_line_is_no_average(load_content):
    assert (
        len(load_content("year,price\n\n2001,1013\n\n2002,1009\n\n2003,1020\n\n2004,1011\n").y) == 4
    )


def test_years_may_be_headings(load_content):
    assert load_content("country,2020,2021\nPeru,1,2\nChad,3,5\n", "2021").names == ["2020"]


def test_an_accountants_dash_is_zero(load_content):
    assert load_content('x,price\n1," $-   "\n2," $(1,200.50)"\n3,- €\n').y.tolist() == [
        0,
        -1200.5,
        0,
    ]


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [
        *((n, [1, 2, 3], False) for n in ["id", "PassengerId", "userid", "No.", "#", "序号"]),
        ("customer_ID", [7129, 64, 7129], False),
        *((n, [2001, 2002, 2003], True) for n in ["year", "x", "No. of rooms"]),
        *((n, [120, 45, 80], True) for n in ["paid", "price index"]),
        ("ID", [1.5, 2.25, 3], True),
    ],
)
def test_an_identity_is_left_out_unless_asked_for(load_content, name, values, kept):
    content = f"{name},z,price\n" + "".join(f"{value},1,2\n" for value in values)
    table = load_content(content)
    assert (name in table.names, name in table.columns_left_out) == (kept, not kept)
    assert load_content(content, features=[name]).X[:, 0].tolist() == values


def test_gaps_in_some_columns_do_not_take_most_of_the_rows():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 5)), columns=[*"xabcy"])
    frame.loc[:29, "a"] = frame.loc[30:69, "b"] = frame.loc[2:, "c"] = np.nan
    table = gd.load_table(frame, "y")
    assert (table.names, len(table.y), list(table.columns_left_out)) == (["x", "a"], 70, ["b", "c"])
    assert len(gd.load_table(frame, "y", ["c"]).y) == 2


def test_the_reports_line_adds_the_categories_as_pandas_encodes_them():
    line = str(gd.load_table(gd.data.PENGUINS_FILE, "body_mass_g")).splitlines()[-1]
    features = ast.literal_eval(line.partition("features=")[2])
    table = gd.load_table(gd.data.PENGUINS_FILE, "body_mass_g", features)
    frame = pd.read_csv(gd.data.PENGUINS_FILE).dropna()[features]
    expected = pd.get_dummies(frame, drop_first=True, prefix_sep="=", dtype=float)
    assert table.names == list(expected) and len(table.names) == 9
    np.testing.assert_allclose(table.X, expected)
    np.testing.assert_allclose(table.encode(frame.iloc[200].to_dict()), table.X[200])


def test_a_new_sample_is_named_as_freely_as_the_features(load_content):
    content = "Floor Area,town,kids,price\n1,Pau,0,2\n2,lyon,3+,3\n3,Lyon ,1,4\n4,Agen,1,5\n"
    table = load_content(content, features=["town", "floor_area"])
    assert table.X.tolist() == [[0, 1, 1], [1, 0, 2], [1, 0, 3], [0, 0, 4]]
    assert table.encode({"FLOOR AREA": 9, "Town": "LYON"}).tolist() == [1, 0, 9]
    np.testing.assert_array_equal(table.encode({"town": "Agen"}), [0, 0, np.nan])
    for sample, words in [({"town": "Nice"}, "no such label"), ({"area": 1}, "'Floor Area'")]:
        with pytest.raises(ValueError, match=words):
            table.encode(sample)
    assert load_content(content, features=["kids"]).names == ["kids=1", "kids=3+"]


def test_three_classes(load_content):
    table = load_content("x,price\n1,mid\n2,High\n3,low\n4,high\n5,\n")
    assert (table.y.tolist(), table.classes) == ([2, 0, 1, 0], ("High", "low", "mid"))


def rewrite_archive(content, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stream, "w") as copy:
        for part in source.namelist():
            copy.writestr(part, re.sub(old, new, source.read(part)))
    assert stream.getvalue() != content
    return stream.getvalue()


def test_a_strict_workbook_and_one_with_an_empty_style(load_content):
    usual = rb"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    assert_clean(
        load_content(
            rewrite_archive(
                build_workbook(a=ROWS), usual, b"http://purl.oclc.org/ooxml/spreadsheetml/main"
            )
        )
    )
    assert_clean(
        load_content(rewrite_archive(build_workbook(a=ROWS), rb"<fill>.*?</fill>", b"<fill/>"))
    )


def test_an_opendocument_sheet(load_content):
    def format_cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}">{text}</table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>" for row in ROWS
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert_clean(load_content(stream.getvalue()))


def test_running_out_of_memory_gives_a_clear_error(load_content, monkeypatch):
    monkeypatch.setattr(pd, "read_csv", lambda *_, **__: np.empty(2**58))
    with pytest.raises(MemoryError, match="does not fit in memory"):
        load_content(CLEAN)


def test_a_note_that_names_the_target_is_not_the_header(load_content):
    assert load_content("Target,price\n\nx,price\n1,2\n").names == ["x"]


def test_codes_that_are_partly_numbers_are_text(load_content):
    tickets = ["1", "2", "3", "4", "5", "A 1", "B 2", "C 3", "D 4"]
    table = load_content("x,ticket,price\n" + "".join(f"1,{ticket},2\n" for ticket in tickets))
    assert table.columns_left_out.keys() == {"ticket"}


def test_features_choose_the_order_and_which_gaps_matter(load_content):
    content = "a,B b,c,price\n1,2,,3\n4,-999,5,6\n"
    table = load_content(content, "price", ["b_b", "a"], missing=[-999])
    assert (table.X.tolist(), table.names) == ([[2, 1]], ["B b", "a"])
    assert table.rows_left_out == {3: "missing 'B b'"}


def test_one_stray_word_deep_in_a_long_file(load_content):
    with pytest.raises(ValueError, match="'oops' on line 300002"):
        load_content("x,price\n" + "1.125,2\n" * 300_000 + "oops,2\n")


def test_a_dataframe_is_neither_changed_nor_shared():
    columns = {"n": pd.array([1, None, 3]), 7: [1.0, 2, 3], "y": pd.Categorical(["a", "b", "b"])}
    frame = pd.DataFrame(columns, index=["p", "q", "r"])
    before = frame.copy()
    table = gd.load_table(frame, "y")
    assert (table.X.tolist(), table.y.tolist()) == ([[1, 1], [3, 3]], [0, 1])
    assert table.rows_left_out == {"q": "missing 'n'"}
    gd.load_table(frame.dropna(), 7).y[:] = 0
    pd.testing.assert_frame_equal(frame, before)


def test_names_stay_text(load_content):
    table = load_content("<b>x</b>,$_$ & co\n1,2\n", "$_$ & co")
    assert "<b>" not in table._repr_html_() and "&lt;b&gt;" in table._repr_html_()
    figure = Figure()
    figure.supxlabel(table.label(table.target))
    FigureCanvasAgg(figure).draw()  # as a formula, it would not parse


def test_pandas_is_imported_lazily():
    code = "import sys, gdlib; gdlib.descend; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


cents = st.none() | st.integers(-(10**9), 10**9).map(lambda n: n / 100)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    rows=st.lists(st.tuples(cents, st.text('ab ,;"\n', max_size=5), cents), max_size=8),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".", ",", ".,", ",.", ", ", ".'"]),
    gap=st.sampled_from(["", "NA", " n/a ", "?", "-", "#N/A", "None"]),
    title=st.sampled_from([[], [["Price"], []], [["Made by", "us"], ["Year", "2024"]]]),
    end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_every_row_is_kept_exactly_or_reported_by_line(
    load_content, rows, separator, marks, gap, title, end, quoting, encoding
):
    def format_value(value):
        swap = str.maketrans({".": marks[0], ",": marks[1:]})
        return gap if value is None else f"{value:,.2f}".translate(swap)

    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([*title, ["Größe", "note", "price"]])
    kept = []
    dropped = []
    for x, note, y in [(1.5, "", 2.5), *rows]:
        if None in (x, y):
            dropped.append(stream.getvalue().count("\n") + 1)
        else:
            kept.append([x, y])
        writer.writerow([format_value(x), "n" + note, format_value(y)])
    table = load_content(stream.getvalue().encode(encoding), missing=[])
    np.testing.assert_allclose(np.column_stack([table.X, table.y]), kept, rtol=1e-15)
    assert (table.names, list(table.rows_left_out)) == (["Größe"], dropped)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*'12,,;."\n\n\r -a', "NA", "TRUE", "1e999", "total"])))
def test_any_text_gives_finite_numbers_or_our_own_message(load_content, pieces):
    try:
        table = load_content("x,price\n" + "".join(pieces))
    except ValueError as error:
        assert type(error) is ValueError and re.match("[A-Z']|table.csv|target", str(error))
    else:
        assert np.isfinite(table.X).all() and np.isfinite(table.y).all()
        assert table.X.shape == (len(table.y), len(table.names))
