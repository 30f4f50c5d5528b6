"""Nothing that a student receives of secret homework holds an answer."""

import json

import nbformat
import pytest

from gdlib.commands import cli
from gdlib.publishing.folds import remove_folds
from gdlib.publishing.handout import build_handout_notebook
from gdlib.publishing.source import read_source
from tests.support.manual import read_commands, replace_in_file, run_command, save_example_lesson
from tests.support.submissions import read_feedback, read_scores, submit_notebook

PROGRESS_CALL = 'gd.exercises.progress("rms")'
CELLS_WITH_ANSWERS = """\
print("Given:", 1000 + 1)
print("Computed:", rms(np.array([7777.0])) + 1)

# %%
def halve(x):
    ### begin solution
    return x * 0.5000
    ### end solution

# %% [markdown]
# What is the root mean square of 3 and 4?
#
# <details open><summary>Answer</summary>
#
# <details><summary>First step</summary>It is 12.5 before the root.</details> So 3.5355.
#
# </details>"""
SECRETS = [
    "np.mean(v",  # the exercise's answer
    "Square first",  # its hint
    "the trick",  # a comment in it
    "7778",  # an output computed with it
    "✓",  # its verdict, and the right option of the prediction
    "takes that back",  # the option's reason
    "0.5000",
    "12.5 before",
    "3.5355",
]


def save_secret_lesson(directory, last_cells):
    lesson = save_example_lesson(directory)
    secret_path = (lesson / "exercises.py").rename(lesson / "secret.py")
    replace_in_file(secret_path, "def rms(v):\n", "def rms(v):\n    # the trick\n\n")
    secret_path.write_text(secret_path.read_text() + "rms.check(len)  # a trial\n")
    replace_in_file(lesson / "lesson.py", PROGRESS_CALL, last_cells)
    return lesson


def find_secrets(text):
    return [secret for secret in SECRETS if secret in text]


@pytest.fixture(scope="module")
def lessons_directory(tmp_path_factory):
    directory = save_secret_lesson(tmp_path_factory.mktemp("secret"), CELLS_WITH_ANSWERS).parents[1]
    cli.main(["build", str(directory)])
    return directory


def test_only_the_worked_edition_has_answers(lessons_directory):
    worked_edition = (lessons_directory / "solutions" / "30_spread.ipynb").read_text()
    assert find_secrets(worked_edition) == SECRETS
    student_edition = (lessons_directory / "30_spread.ipynb").read_text()
    assert find_secrets(student_edition) == []
    assert "It grows four times." in student_edition


def test_the_handout_has_no_answers(lessons_directory):
    handout = build_handout_notebook(lessons_directory / "solutions" / "30_spread.ipynb")
    outputs = [output for cell in handout.cells for output in cell.get("outputs", [])]
    images = [output.get("data", {}).pop("image/png", None) for output in outputs]
    assert any(images)
    text = json.dumps(handout, ensure_ascii=False)
    assert find_secrets(text) == []
    assert "Given: 1001" in text
    assert "NotImplementedError" not in text


@pytest.mark.slow
def test_the_release_and_the_feedback_have_no_answers(lessons_directory, tmp_path):
    commands = read_commands("teaching.md", "Grading with nbgrader")[2:]
    generate, *grading_commands = (line.replace("lesson_03", "30_spread") for line in commands)
    course = tmp_path / "course"
    cli.main(["assignments", str(course), str(lessons_directory)])
    run_command(generate, course)
    release = course / "release" / "30_spread" / "30_spread.ipynb"
    assert find_secrets(release.read_text()) == []

    right_answers = {"rms": "def rms(v):\n    return (v @ v / len(v)) ** 0.5"}
    own_copy = lessons_directory / "30_spread.ipynb"
    submit_notebook(course, "right", own_copy, right_answers.get, "30_spread")
    wrong_answers = {"rms": "def rms(v):\n    return v @ v / len(v)"}
    path = submit_notebook(course, "wrong", release, wrong_answers.get, "30_spread")
    submission = nbformat.read(path, 4)
    submission.cells.append(nbformat.v4.new_code_cell("%history"))
    nbformat.write(submission, path)
    for command in grading_commands:
        summary = run_command(command, course)
    assert read_scores(course) == {"right": 1, "wrong": 0}
    assert "1 of 2: no root" in summary
    assert "rms is incorrect: no root" in read_feedback(course, "wrong")
    assert find_secrets(read_feedback(course, "wrong")) == []
    assert find_secrets(read_feedback(course, "right")) == ["✓"]


@pytest.mark.parametrize(
    "code",
    [
        PROGRESS_CALL,
        "gd.exercises.progress(gd.exercises.rms)",
        "names = ['rms']\n\n# %%\ngd.exercises.progress(*names)",
        "gd.exercises.rms.hint()",
    ],
)
def test_the_build_refuses_a_cell_that_needs_a_secret_exercise(tmp_path, code):
    with pytest.raises(SystemExit, match="rms.*a secret exercise"):
        cli.main(["build", str(save_secret_lesson(tmp_path, code))])
    assert not list(tmp_path.rglob("*.ipynb"))


def test_an_exercise_cannot_be_both_secret_and_public(tmp_path):
    lesson = save_secret_lesson(tmp_path, "")
    (lesson / "secret.py").copy(lesson / "exercises.py")
    with pytest.raises(ValueError, match="Both exercises.py and secret.py declare 'rms'"):
        read_source(lesson)


def test_an_unclosed_fold_is_refused():
    with pytest.raises(ValueError, match="has no partner"):
        remove_folds("<details><summary>Answer</summary>\n\n42")
