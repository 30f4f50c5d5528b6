"""Grade a generated class by the manual's steps: `python -m benchmarks.grading [STUDENTS]`."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gdlib as gd
from gdlib.exercises import edit
from gdlib.lessons import NOTEBOOKS_DIRECTORY
from tests.support.manual import ACTIVATED_ENVIRONMENT, replace_in_file, run_command
from tests.support.submissions import read_csv_rows, submit_notebook

NOTEBOOK_NAME = "03_batch_gradient_descent.ipynb"
EXERCISE_NAMES = ("gradient_descent", "line_step", "descend_until_flat")
IMPORT_LINE = "import numpy as np"
# The first students' notebooks get these faults, one each. nbgrader cannot read the first three.
DAMAGE_FUNCTIONS = [
    lambda path: path.write_bytes(path.read_bytes()[:5000]),
    lambda path: path.write_text(""),
    lambda path: path.rename(path.with_name("Untitled.ipynb")),
    lambda path: replace_in_file(path, IMPORT_LINE, "import os; os._exit(1)"),
    lambda path: replace_in_file(path, IMPORT_LINE, IMPORT_LINE + "\\nwhile True: pass"),
]
UNREADABLE_COUNT = 3


def draw_answer(name: str, rng: random.Random) -> tuple[str, str | None]:
    """Return the label that the report should give a random answer, and the answer's source."""
    exercise = getattr(gd.exercises, name)
    edits = [
        (mistake.name, version)
        for mistake in exercise.mistakes
        for version in mistake.wrong
        if isinstance(version, edit)
    ]
    mistake_name, wrong_edit = rng.choice(edits)
    answers = [
        ("right", exercise.answer),
        (mistake_name, wrong_edit.applied_to(exercise.answer)),
        ("open", None),
        ("does not run", "def oops(:"),
    ]
    return rng.choices(answers, weights=[55, 32, 10, 3])[0]


def submit_class(course: Path, student_count: int) -> dict[tuple[str, str], str]:
    """Submit each student's notebook, and return the expected label by student and exercise."""
    rng = random.Random(0)
    release_directory = course / "release" / "lesson_03"
    expected_labels = {}
    for index in range(student_count):
        student = f"student{index:03}"
        sources = {}
        for name in EXERCISE_NAMES:
            label, sources[name] = draw_answer(name, rng)
            expected_labels[student, name] = label if index >= UNREADABLE_COUNT else "not graded"
        directory = NOTEBOOKS_DIRECTORY if index % 3 == 0 else release_directory
        path = submit_notebook(course, student, directory / NOTEBOOK_NAME, sources.get)
        if index < len(DAMAGE_FUNCTIONS):
            DAMAGE_FUNCTIONS[index](path)
    return expected_labels


def get_child_processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_command(line: str, course: Path) -> None:
    """Run `line`, and print its elapsed and processor time."""
    start_time = time.perf_counter()
    start_processor_seconds = get_child_processor_seconds()
    # The exit status is ignored, because autograde fails at the end if a notebook was unreadable.
    subprocess.run(line, shell=True, cwd=course, env=ACTIVATED_ENVIRONMENT, capture_output=True)
    seconds = time.perf_counter() - start_time
    processor_seconds = get_child_processor_seconds() - start_processor_seconds
    print(f"{line}: {seconds:.0f} s, {processor_seconds:.0f} s of processor time", flush=True)


def main(student_count: int = 150) -> None:
    with tempfile.TemporaryDirectory() as directory_name:
        course = Path(directory_name)
        run_command("gdlib assignments . 03", course)
        run_command("nbgrader generate_assignment lesson_03", course)
        expected_labels = submit_class(course, student_count)
        time_command("nbgrader autograde lesson_03", course)
        time_command("gdlib report .", course)
        print(run_command("gdlib report .", course))
        match_count = sum(
            (row["mistake"] or row["result"]) == expected_labels[row["student"], row["exercise"]]
            for row in read_csv_rows(course / "report" / "report.csv")
        )
        print(f"Reported as planted: {match_count} of {len(expected_labels)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
