"""An ambiguous table is refused, each suggested argument resolves it, and clean tables load."""

import ast
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gdlib as gd

pytestmark = pytest.mark.filterwarnings("error")

SUGGESTION = re.compile(r"\b(\w+)=(\[.*?\]|\{.*?\})(?=[.;,)]( |$))")
SALES = "month;price;y\nJan;1,5;20\nFeb;2,5;45\nMar;3;61\nApr;5;90\n"
READINGS = [2.1, 3.2, 4.3, 1.4, 2.5, 4.7, 1.8, 2.9]


@pytest.fixture
def load_text(tmp_path):
    def load_text(text, **options):
        path = tmp_path / "table.csv"
        path.write_text(text)
        return gd.load_table(path, "y", **options)

    return load_text


def format_target(cells):
    """Format a CSV file whose target holds `cells`, beside a counter."""
    return pd.DataFrame({"x": range(1, len(cells) + 1), "y": cells}).to_csv(index=False)


def format_feature(cells, name="group"):
    """Format a CSV file whose column `name` holds `cells`, beside a counter as the target."""
    return pd.DataFrame({name: cells, "y": range(1, len(cells) + 1)}).to_csv(index=False)


def resolve_error(load_text, text, pattern, **options):
    """Return the table that each argument suggested by the error gives, by argument name."""
    with pytest.raises(ValueError, match=pattern) as error:
        load_text(text, **options)
    tables = {}
    for name, value, _ in SUGGESTION.findall(str(error.value)):
        tables[name] = load_text(text, **options | {name: ast.literal_eval(value)})
    return tables


def decode_target(table):
    return [table.classes[int(index)] for index in table.y]


@pytest.mark.parametrize(
    "template",
    ["{} kg", "{}kg", "R$ {}", "{}k", "CHF {}", "{} min", "{} m²", "{}°C", "{} zł", "₩{}", "{}万"],
)
def test_a_target_with_a_unit_is_not_classes(load_text, template):
    numbers = [65, 800, 55, 72, 9]
    cells = [template.format(number) for number in numbers]
    tables = resolve_error(load_text, format_target(cells), "on line 2")
    assert tables["units"].y.tolist() == numbers
    assert decode_target(tables["literal"]) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["1h 30m", "45m", "2h", "1h 5m", "45m"],
        ["65 kg", "800 g", "2 t", "65 kg"],
        ["40k", "1.2M", "950", "40k"],
        ["5'11\"", "6'1\"", "5'4\"", "5'4\""],
        ["2 days", "1 week", "3 days", "2 days"],
        ["PT1H30M", "PT45M", "PT2H", "PT5M"],
        ["1,000+", "500+", "1,000+", "10,000+", "0"],
        ["1e-3 m", "2e-3 m", "5e-4 m"],
        ["12 st", "11 st 4 lb", "14 st", "12 st"],
        ["1:30", "0:45", "12:05", "1:30"],
        ["1.2", "3.4", "5.6", "7.8", "9.1", "<0.1", "trace", "bdl", "n.d."],
    ],
)
def test_a_target_in_mixed_units_is_refused(load_text, cells):
    with pytest.raises(ValueError, match="on line .*target="):
        load_text(format_target(cells))


def test_replace_converts_mixed_units(load_text):
    text = format_target(["1h 30m", "45m", "2h"])
    with pytest.raises(ValueError, match="replace="):
        load_text(text)
    table = load_text(text, replace={"1h 30m": 90, "45m": 45, "2h": 120})
    assert table.y.tolist() == [90, 45, 120]


def test_a_dash_for_no_cents_is_no_minus_sign(load_text):
    table = load_text("x;y\n1;120,-\n2;89,50\n3;1.450,–\n4;75.-\n5;12-\n")
    assert table.y.tolist() == [120, 89.5, 1450, 75, -12]


@pytest.mark.parametrize("row_count", [6, 60, 3000])
def test_a_feature_with_a_unit_is_not_a_category(load_text, row_count):
    numbers = [50 + index / 4 for index in range(row_count)]
    text = format_feature([f"{number} kg" for number in numbers], "weight")
    tables = resolve_error(load_text, text, "'50.0 kg' on line 2", features=["weight"])
    assert tables["units"].X[:, 0].tolist() == numbers


def test_the_report_says_how_to_use_a_column_with_a_unit(load_text):
    table = load_text("x,mass,y\n1,5 kg,2\n2,7 kg,1\n4,8 kg,7\n")
    assert "units={'mass': 'kg'}" in table.columns_left_out["mass"]
    assert "To add the categories" not in str(table)


def test_repeated_doses_are_levels_of_a_feature(load_text):
    table = load_text(format_feature(["5 mg", "10 mg", "20 mg"] * 2), features=["group"])
    assert table.categories == {"group": ("10 mg", "20 mg", "5 mg")}


@pytest.mark.parametrize(
    "labels",
    [
        ["Class 1", "Class 2", "Class 3"],
        ["1st", "2nd", "3rd"],
        ["18-25", "26-35", "36+"],
        ["0", "1", "2", "3", "4", "5+"],
        ["<=50K", ">50K"],
        ["1 - poor", "2 - fair", "3 - good"],
        ["1A", "1B", "2A", "2B"],
        ["4WD", "FWD", "RWD"],
        ["A", "B", "AB", "O"],
        ["A", "A+", "A-", "B"],
        ["N", "NE", "NNE", "NW"],
        ["S", "M", "L", "XL"],
        ["male", "female"],
        ["other", "mother", "father"],
        ["Type A", "Type B", "Type C"],
        ["Yes", "No", "No internet service"],
        ["None", "Mild", "Severe"],
        ["-", "++", "+++"],
        ["Good", "Average", "Poor"],
        ["男", "女"],
    ],
    ids=str,
)
def test_ordinary_labels_load_even_where_some_are_rare(load_text, labels):
    cells = [labels[0]] * 20 + labels * 3
    assert decode_target(load_text(format_target(cells))) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["3G", "4G", "5G", "4G"],
        ["2D", "3D", "2D"],
        ["1980s", "1990s", "2000s", "1990s"],
        ["A1", "B2", "C1", "A1", "B1"],
        ["7A", "7B", "8A", "8B", "7A"],
        ["CA1", "CA3", "DG", "CA1"],
        ["Class 1", "Class 2", "Class 3", "Class 4"],
        ["<25K", "25K-50K", "50K-75K", "75K+", "<25K"],
        ["36 months", "60 months"] * 2,
        ["Iran"] * 10 + ["Iraq"] * 2,
        ["JavaScript"] * 10 + ["Java"] * 2,
        ["Australia"] * 10 + ["Austria"] * 2,
    ],
    ids=lambda cells: cells[-1],
)
def test_labels_that_resemble_quantities_or_each_other_load(load_text, cells):
    assert decode_target(load_text(format_target(cells))) == cells


@pytest.mark.parametrize(
    "labels",
    [["AA", "Aa", "aa", "BB"], ["mW", "MW", "kW"], ["AaBb", "aabb", "x"], ["Co", "CO", "N"]],
)
def test_codes_that_differ_in_case_are_not_merged(load_text, labels):
    cells = labels * 2
    tables = resolve_error(load_text, format_target(cells), "letter case.* on line 3")
    assert decode_target(tables["literal"]) == cells
    assert len(tables["replace"].classes) == len({label.lower() for label in labels})


def test_labels_that_all_differ_only_in_case(load_text):
    cells = ["AA", "Aa", "aa", "Aa"]
    tables = resolve_error(load_text, format_feature(cells), "letter case", features=["group"])
    assert tables["literal"].encode({"group": "Aa"}).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["YES", "Yes", "NO", "Yes", "No", "No"], ("No", "Yes")),
        (["m", "M", "F", "M", "f", "F"], ("F", "M")),
        (["UK", "uk", "US", "UK"], ("UK", "US")),
        (["S", "s", "M", "m", "S", "M"], ("M", "S")),
        (["new york", "New York", "New York", "Oslo"], ("New York", "Oslo")),
    ],
)
def test_a_word_in_several_cases_is_shown_by_its_commonest_spelling(load_text, cells, classes):
    assert load_text(format_target(cells)).classes == classes


@pytest.mark.parametrize(
    ("label", "stray"),
    [
        ("Yes", "Y"),
        ("Male", "M"),
        ("Positive", "Pos"),
        ("Approved", "Aproved"),
        ("non-smoker", "non smoker"),
        (">50K", ">50K."),
        ("São Paulo", "Sao Paulo"),
        ("Lyon", "Lyon\u200b"),
    ],
)
def test_a_stray_spelling_does_not_become_a_class(load_text, label, stray):
    cells = [label, "Other"] * 10 + [stray] * 2
    tables = resolve_error(load_text, format_target(cells), "on line 22")
    assert decode_target(tables["replace"]) == [label, "Other"] * 10 + [label] * 2
    assert decode_target(tables["literal"]) == cells
    assert list(tables["missing"].rows_left_out) == [22, 23]


def test_an_abbreviation_in_a_small_table_does_not_become_a_class(load_text):
    text = format_target(["Positive", "Negative"] * 4 + ["Pos"] * 2)
    assert resolve_error(load_text, text, "line 10")["replace"].classes == ("Negative", "Positive")


def test_a_stray_digit_is_not_offered_as_missing_from_every_column(load_text):
    tables = resolve_error(load_text, format_target(["Yes", "No"] * 4 + ["1"]), "on line 10")
    assert tables.keys() == {"replace", "literal"}


def test_a_class_of_one_row_can_be_kept(load_text):
    tables = resolve_error(load_text, format_target(["cat", "dog"] * 9 + ["emu"]), "on line 20")
    assert tables["literal"].classes == ("cat", "dog", "emu")
    assert tables["missing"].classes == ("cat", "dog")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("code", ["NA", "EU", "APAC"]),
        ("code", ["NA", "EU"]),
        ("region", ["NA", "Europe", "Asia"]),
        ("area", ["NA", "Europe", "Asia"]),
        ("element", ["Na", "K", "Ca"]),
        ("name", ["Nan", "Ann", "Bo"]),
        ("pain", ["Nil", "Mild", "Severe"]),
        ("status", ["Missing", "Found", "Dead"]),
    ],
)
def test_a_label_spelled_like_a_gap_is_not_dropped(load_text, name, labels):
    text = format_feature([*labels, "zz"] * 2, name)
    tables = resolve_error(load_text, text, f"'{labels[0]}' on line 2", features=[name])
    assert set(tables["literal"].categories[name]) == {*labels, "zz"}
    assert not tables["literal"].rows_left_out
    assert list(tables["missing"].rows_left_out) == [2, 3 + len(labels)]


@pytest.mark.parametrize(
    "text",
    [
        "group,y\nNA,1\nmale,2\nfemale,4\nmale,3\n",
        "group,y\nNA,1\nM,2\nF,4\nM,3\n",
        "group,y\nNA,1\nYES,2\nNO,4\nNO,3\n",
        "group,x,y\nNA,1,1\nEU,NA,2\nUS,7,4\nEU,2,3\n",
    ],
)
def test_na_is_a_gap_where_a_second_sign_agrees(load_text, text):
    assert list(load_text(text, features=["group"]).rows_left_out) == [2]


def test_na_may_be_a_region_although_numbers_are_missing_too(load_text):
    text = "region,x,y\nNA,1,1\nEU,NA,2\nAPAC,7,4\nEU,2,3\n"
    tables = resolve_error(load_text, text, "'NA' on line 2", features=["region", "x"])
    assert list(tables["literal"].rows_left_out) == [3]


def test_one_of_two_labels_may_be_spelled_like_a_missing_value(load_text):
    cells = ["null", "present", "null", "present"]
    tables = resolve_error(load_text, format_target(cells), "on line 3")
    assert decode_target(tables["literal"]) == cells


def test_percentages_among_plain_numbers(load_text):
    tables = resolve_error(load_text, format_target(["12%", "15", "9%"]), "'15' on line 3")
    assert tables["units"].y.tolist() == [12, 15, 9]
    assert load_text(format_target(["12%", "0", "9%"])).y.tolist() == [0.12, 0, 0.09]


def test_mixed_currencies(load_text):
    tables = resolve_error(load_text, format_target(["$12", "€15", "$9"]), "'€15' on line 3")
    assert tables["drop_rows"].y.tolist() == [12, 9]


@pytest.mark.parametrize(
    "text",
    [
        "area,y,note\n45,950,\n52,1,682\n60,990,\n70,800,\n",
        "area,y,note\n45,950,new\n52,1,050\n60,990,\n70,800,old\n",
        "area,y,note\n45,$950,\n52,$1,682.50\n60,$990,\n70,$800,\n",
        "area,y,floor\n45,950,2\n52,1,682,\n60,990,3\n70,800,1\n",
        "area,y,floor\n45,950,2\n52,1,682\n60,990,3\n70,800,1\n75,900,\n",
        "y,area,note\n950,120,\n1,682,180\n990,110,\n800,100,\n",
        "y,rooms,note\n950,2,\n1,682,3\n990,1,\n800,4,\n",
    ],
)
def test_an_unquoted_thousands_separator(load_text, text):
    tables = resolve_error(load_text, text, "line 3, 1,")
    assert tables["drop_rows"].y.tolist() == [950, 990, 800]
    assert tables["keep_rows"].y.tolist() == [950, 1, 990, 800]


def test_rows_with_a_cell_too_many_can_be_dropped(load_text):
    tables = resolve_error(load_text, "x,y\n1,950\n2,1,682\n3,990\n4,2,000\n", "Line 3 has more")
    assert tables["drop_rows"].y.tolist() == [950, 990]


@pytest.mark.parametrize(
    "text",
    [
        "dose,y\n1,100\n10,85\n100,42\n1000,8\n",
        "count,y,note\n1,120,rush\n250,260,\n100,420,\n400,480,\n",
        "rooms,y\n1,63\n2,29\n2,73\n5,46\n",
        "x,y\n1,2\n2,3\n3,5\n",
        "film,budget,y\nAlien,11,106\nJaws,9,470\nRocky,2,225\nTotal Recall,65,261\n",
    ],
)
def test_a_coincidence_is_neither_a_split_number_nor_a_summary(load_text, text):
    assert len(load_text(text).y) == text.count("\n") - 1


def test_a_name_below_a_total_on_top_is_a_sample(load_text):
    text = "pupil,x,y\nTotal,15,26\nMax,2,5\nAnn,7,9\nBo,1,4\nCy,5,8\n"
    assert load_text(text).y.tolist() == [5, 9, 4, 8]


def test_a_statistic_below_another_needs_no_exact_match(load_text):
    table = load_text(f"{SALES}Mean;3;54\nSD;1,4;29,3\n")
    assert list(table.rows_left_out) == [6, 7]


@pytest.mark.parametrize("label", ["Totale", "Gesamt", "Итого", "合計", "Toplam", "TOTAL (4)", ""])
def test_a_total_with_two_signs_is_left_out(load_text, label):
    table = load_text(f"{SALES}{label};3;216\n")
    assert table.y.tolist() == [20, 45, 61, 90]
    assert table.rows_left_out[6].startswith("a summary")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (SALES + "Jumla;3;216\n", [6]),  # a sum, under a word that is not known
        (SALES + "Total;2;70\n", [6]),  # a word, without a sum
        (SALES.replace("Jan", "World;3;216\nJan"), [2]),
        ("k,x,y\nNorth,3,120\nSouth,7,340\nKokku,10,460\n", [4]),
        ("dose,y\n0,0\n1,10\n2,20\n5,50\n8,80\n", [6]),
        ("grade,x,y\nGood,40,100\nPoor,60,300\nGood,55,120\nPoor,70,280\nAverage,45,200\n", [6]),
        (SALES + "Maximum value;5;90\n", [6]),
        ("pupil,a,b,y\nAnn,1,5,2\nBo,7,3,9\nCy,2,8,4\nMax,7,8,9\n", [5]),
        ("k,x,y\na,1,5\nb,2,7\nJumla,3,12\nc,4,1\nd,9,8\nJumla,13,9\n", [4, 7]),
    ],
)
def test_a_summary_with_one_sign_is_refused(load_text, text, lines):
    tables = resolve_error(load_text, text, f"line {lines[0]} a summary")
    assert list(tables["drop_rows"].rows_left_out) == lines
    assert not tables["keep_rows"].rows_left_out


def test_subtotals_and_their_grand_total(load_text):
    text = "k,x,y\na,1,5\nb,2,7\nTotal,3,12\nc,4,1\nd,9,8\nTotal,13,9\nGrand total,16,21\n"
    assert list(load_text(text).rows_left_out) == [4, 7, 8]
    assert len(load_text(text, keep_rows=[4, 7, 8]).y) == 7


@pytest.mark.parametrize(
    ("others", "code", "count"),
    [
        (READINGS, -200, 3),
        (READINGS, -200, 1),
        (READINGS, -555, 3),
        (READINGS, 1e30, 1),
        (READINGS, 65535, 1),
        ([-1.9, 4.2, 13.5, 30.1, 44.6], -200, 2),
        ([2, 480, 130, 1479, 77.5, 210, 160, 95, 35, 60], -200, 3),
        ([18, 25, 31, 33, 40, 42, 47], -1, 2),
        ([1, 2, 3, 4, 5, 3], 99, 2),
        ([1, 2, 3, 4, 5, 3], -9, 2),
    ],
)
def test_a_code_for_unknown_is_refused(load_text, others, code, count):
    cells = [others[0], *[code] * count, *others[1:]]
    with pytest.raises(ValueError, match=r"on line 3.*if not, missing=\[\]") as error:
        load_text(format_target(cells))
    suggested = ast.literal_eval(SUGGESTION.search(str(error.value))[2])
    assert load_text(format_target(cells), missing=suggested).y.tolist() == others
    assert load_text(format_target(cells), missing=[]).y.tolist() == cells


def test_a_suggestion_keeps_the_arguments_already_given(load_text):
    text = format_target([*READINGS, "unknown", -200, -200])
    tables = resolve_error(load_text, text, "'-200' on line 11", missing=["unknown"])
    assert tables["missing"].y.tolist() == READINGS
    assert tables["literal"].y.tolist() == [*READINGS, -200, -200]


@pytest.mark.parametrize(
    "cells",
    [
        [-1, 1, 1, -1, -1, 1, 1],
        [-1, 0, 1, -1, -1, 0, 1],
        [-1, -1, -1, 0, 1, 2, 3, 4, 5],
        [-100, -100, 0, 100, 50, -50],
        [0, 1, 2, 5, 10, 100, 100, 1000, 1000],
        [55, 72, 99, 99, 81, 64],
        [0, 0, 0, 0, 70, 80, 75],
    ],
    ids=str,
)
def test_ordinary_numbers_are_no_codes(load_text, cells):
    assert load_text(format_target(cells)).y.tolist() == cells


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    workbook = openpyxl.Workbook()
    rows = [["Rome", 40, 1], [None, 50, 2], [None, 60, 4], ["Oslo", 45, 3], [None, 70, 5]]
    for row in [["Flats"], ["city", "area", "y"], *rows]:
        workbook.active.append(row)
    for cell_range in ["A1:C1", "A3:A5", "A6:A7"]:
        workbook.active.merge_cells(cell_range)
    workbook.save(tmp_path / "flats.xlsx")
    table = gd.load_table(tmp_path / "flats.xlsx", "y", ["city", "area"])
    assert table.X.tolist() == [[1, 40], [1, 50], [1, 60], [0, 45], [0, 70]]


def format_ods_row(cells):
    """Format a row of an ods sheet. A tuple is (value, rows spanned), and None a covered cell."""
    elements = []
    for cell in cells:
        if cell is None:
            elements.append("<table:covered-table-cell/>")
            continue
        value, row_count = cell if isinstance(cell, tuple) else (cell, 1)
        elements.append(
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{row_count}">'
            f"<text:p>{value}</text:p></table:table-cell>"
        )
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    return f"<table:table-row>{margin}{''.join(elements)}</table:table-row>"


def test_a_merged_cell_of_an_ods_sheet_belongs_to_each_of_its_rows(tmp_path):
    notes = [[("About", 6), "flats"], *[[None, "text"]] * 5]
    flats = [["city", "floor", "y"], [("Rome", 2), 1, 5], [None, (3, 2), 7], ["Oslo", None, 4]]
    margin = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    tables = "".join(
        f'<table:table table:name="{title}">{margin}{"".join(map(format_ods_row, rows))}'
        "</table:table>"
        for title, rows in [("notes", notes), ("flats", flats)]
    )
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
        for prefix in ["office", "table", "text"]
    )
    with zipfile.ZipFile(tmp_path / "flats.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:body {namespaces}>{tables}</office:body>")
    table = gd.load_table(tmp_path / "flats.ods", "y", ["city", "floor"])
    assert table.X.tolist() == [[1, 1], [1, 3], [0, 3]]


def test_merged_cells_exported_as_blanks_are_refused(load_text):
    text = "city,y\nRome,1\n,2\n,4\nOslo,3\n,5\n"
    tables = resolve_error(load_text, text, "line 3.*merged", features=["city"])
    assert tables["missing"].y.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("options", "error", "pattern"),
    [
        ({"drop_rows": [9]}, ValueError, "drop_rows names 9"),
        ({"drop_rows": [2], "keep_rows": [2]}, ValueError, "both name 2"),
        ({"units": {"z": "kg"}}, ValueError, "units names 'z'"),
        ({"units": "kg"}, TypeError, "units must be a dict"),
    ],
)
def test_invalid_arguments(load_text, options, error, pattern):
    with pytest.raises(error, match=pattern):
        load_text(SALES, **options)


def generate_clean_frame(rng):
    """Generate a table of ordinary columns, with no gaps, codes or summaries."""
    row_count = rng.choice([15, 40, 200])
    columns = {
        "score": rng.normal(50, 15, row_count).round(1),
        "change": rng.normal(0, 8, row_count).round(),
        "price": rng.lognormal(6, 1, row_count).round(),
        "rooms": rng.integers(1, 6, row_count),
        "visits": rng.poisson(1, row_count),
        "sign": rng.choice([-1, 1], row_count),
        "year": 1990 + np.arange(row_count),
    }
    names = rng.choice(list(columns), rng.integers(2, 6), replace=False)
    frame = pd.DataFrame({str(name): columns[name] for name in names})
    frame["grade"] = rng.choice(["Good", "Average", "Poor"], row_count)
    return frame.rename(columns={names[0]: "y"})


@pytest.mark.parametrize("seed", range(60))
def test_a_clean_table_keeps_every_row(load_text, seed):
    frame = generate_clean_frame(np.random.default_rng(seed))
    assert load_text(frame.to_csv(index=False)).y.tolist() == frame["y"].tolist()
