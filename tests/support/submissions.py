"""Fill in a lesson as a student would, submit it, and read the marks and the feedback."""

import csv
import html
import re

import nbformat

import gdlib as gd


def fill_answers(notebook, get_answer):
    """Put `get_answer(name)` in each exercise's cell of `notebook`. None leaves a cell open."""
    for cell in notebook.cells:
        if cell.cell_type == "code" and "YOUR CODE HERE" in cell.source:
            name = re.search(r"def (\w+)", cell.source)[1]
            cell.source = get_answer(name) or cell.source
    return notebook


def submit_notebook(course, student, notebook_path, get_answer, assignment="lesson_03"):
    """Submit a copy of `notebook_path` that `fill_answers` has filled, and return its path."""
    path = course / "submitted" / student / assignment / notebook_path.name
    path.parent.mkdir(parents=True)
    nbformat.write(fill_answers(nbformat.read(notebook_path, 4), get_answer), path)
    return path


def get_right_answer(name):
    return getattr(gd.exercises, name).answer


def get_answer_without_factor_2(name):
    """Return the answer without "2 * ". In lesson 03, only `line_step` is then wrong."""
    return get_right_answer(name).replace("2 * ", "")


def read_csv_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_scores(course):
    """Return each student's score from the `grades.csv` of a course with one graded assignment."""
    rows = [row for row in read_csv_rows(course / "grades.csv") if float(row["max_score"])]
    return {row["student_id"]: float(row["score"]) for row in rows}


def read_feedback(course, student):
    (path,) = course.glob(f"feedback/{student}/*/*.html")
    return html.unescape(path.read_text())
