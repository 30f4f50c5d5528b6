"""Summarize a class's results as text, as a web page and as a CSV file."""

import csv
import re
import statistics
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader

from .results import DOES_NOT_RUN, Result, read_results

GRADED_OUTCOMES = ("right", "wrong", "open")
# A spreadsheet runs a field that starts like a formula, also after a locale's own separator.
FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")
TERMINAL_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
TEXT_WIDTH = 90
TEXT_INDENT = " " * 6
HTML_TEMPLATES = Environment(
    loader=PackageLoader("gdlib.publishing"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


@dataclass
class MistakeSummary:
    """The students who made one mistake, and the advice that most of them got."""

    name: str
    advice: str
    students: list[str]


@dataclass
class ExerciseSummary:
    """The graded results of one exercise. `mistakes` has the most common first."""

    assignment: str
    name: str
    outcome_counts: dict[str, int]
    mistakes: list[MistakeSummary]

    @property
    def student_count(self) -> int:
        """The number of students whose answer was graded."""
        return sum(self.outcome_counts.values())

    def compute_percentage(self, count: int) -> float:
        """Return `count` as a percentage of `student_count`."""
        return 100 * count / self.student_count

    def describe_outcome(self, outcome: str) -> str:
        """Return a text such as "2 right (50%)"."""
        count = self.outcome_counts[outcome]
        return f"{count} {outcome} ({self.compute_percentage(count):.0f}%)"


def write_report(course_directory: Path) -> str:
    """Write `report/index.html` and `report/report.csv` in a course, and return the summary."""
    results = list(read_results(course_directory))
    exercises = _summarize_exercises(results)
    if not exercises:
        raise ValueError(
            f"Nothing is graded in {course_directory}. Run nbgrader autograde there first."
        )
    ungraded_students = _find_ungraded_students(results)
    output_directory = course_directory / "report"
    output_directory.mkdir(exist_ok=True)
    template = HTML_TEMPLATES.get_template("report.html")
    page = template.render(exercises=exercises, ungraded_students=ungraded_students)
    (output_directory / "index.html").write_text(page)
    _write_csv(results, output_directory / "report.csv")
    return _format_summary(exercises, ungraded_students)


def _summarize_exercises(results: list[Result]) -> list[ExerciseSummary]:
    """Return a summary of each exercise that has a graded result."""
    groups = defaultdict(list)
    for row in results:
        if row.result in GRADED_OUTCOMES:
            groups[row.assignment, row.exercise].append(row)
    summaries = []
    for (assignment, name), rows in groups.items():
        counter = Counter[str](row.result for row in rows)
        outcome_counts = {outcome: counter[outcome] for outcome in GRADED_OUTCOMES}
        summaries.append(ExerciseSummary(assignment, name, outcome_counts, _group_mistakes(rows)))
    return summaries


def _group_mistakes(results: list[Result]) -> list[MistakeSummary]:
    """Group the wrong `results` by mistake, and those that do not run by the error's type too."""
    groups = defaultdict(list)
    for row in results:
        if row.result == "wrong":
            error_type = row.advice.partition(":")[0] if row.mistake == DOES_NOT_RUN else None
            groups[row.mistake, error_type].append(row)
    return [
        MistakeSummary(
            name=rows[0].mistake,
            advice=statistics.mode(row.advice for row in rows),
            students=[row.student for row in rows],
        )
        for rows in sorted(groups.values(), key=len, reverse=True)
    ]


def _find_ungraded_students(results: list[Result]) -> dict[str, list[str]]:
    """Return, for each assignment, the students whose submission has no marks."""
    students: dict[str, list[str]] = defaultdict(list)
    for row in results:
        if row.result == "not graded" and row.student not in students[row.assignment]:
            students[row.assignment].append(row.student)
    return dict(students)


def _write_csv(results: list[Result], path: Path) -> None:
    """Write `results` for a spreadsheet, with an apostrophe before anything like a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(Result._fields)
        for row in results:
            writer.writerow(FORMULA_START.sub(r"\1'", field) for field in row)


def _format_summary(
    exercises: list[ExerciseSummary], ungraded_students: dict[str, list[str]]
) -> str:
    """Return the report as text that is safe to print in a terminal."""
    lines = []
    for exercise in exercises:
        outcomes = ", ".join(map(exercise.describe_outcome, GRADED_OUTCOMES))
        lines.append(f"{exercise.assignment}, {exercise.name}: {outcomes}")
        for mistake in exercise.mistakes:
            lines.append(f"  {len(mistake.students)} of {exercise.student_count}: {mistake.name}")
            for paragraph in [*mistake.advice.splitlines(), f"Who: {', '.join(mistake.students)}"]:
                lines += [TEXT_INDENT + line for line in textwrap.wrap(paragraph, TEXT_WIDTH)]
        lines.append("")
    for assignment, students in ungraded_students.items():
        lines.append(f"{assignment}: nbgrader has no marks for {', '.join(students)}.")
        lines.append("  A notebook is missing, renamed or damaged, or autograde has not run on it.")
    lines.append("The same is in the course's report folder, as index.html and report.csv.")
    return TERMINAL_CONTROL_CHARACTER.sub("?", "\n".join(lines))
