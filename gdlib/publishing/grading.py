"""The preprocessors that a course's `nbgrader_config.py` adds to nbgrader's own."""

from pathlib import Path

from nbconvert.exporters import ResourcesDict
from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, Execute, NbGraderPreprocessor
from nbgrader.utils import is_grade
from traitlets.config import Config

from .cell_errors import simplify_errors
from .execution import ExecuteWithRecovery
from .master import load_master
from .notebooks import get_code_cells, has_tag
from .secret_homework import is_secret_homework, remove_written_answers
from .submissions import SETUP_TAG, rebuild_cells

type PreprocessorResult = tuple[NotebookNode, ResourcesDict]


def configure(config: Config) -> None:
    """Add gdlib's steps to nbgrader's `generate_assignment`, `autograde` and `generate_feedback`.

    `gdlib assignments` writes the call into the course's `nbgrader_config.py`. It replaces the
    preprocessor lists of those commands, so change them after the call.

    Args:
        config: The `c` of `nbgrader_config.py`, which is changed in place.
    """
    release_steps = GenerateAssignment.preprocessors.default()
    release_steps.insert(release_steps.index(ClearSolutions), RemoveSecretAnswers)
    config.GenerateAssignment.preprocessors = release_steps

    sanitize_steps = Autograde.sanitize_preprocessors.default()
    config.Autograde.sanitize_preprocessors = [RebuildSubmission, *sanitize_steps]

    autograde_steps = Autograde.autograde_preprocessors.default()
    index = autograde_steps.index(Execute)
    autograde_steps[index : index + 1] = [ExecuteWithRecovery, CleanExecutedNotebook]
    config.Autograde.autograde_preprocessors = autograde_steps

    feedback_steps = GenerateFeedback.preprocessors.default()
    config.GenerateFeedback.preprocessors = [*feedback_steps, RemoveSecretsFromFeedback]


class RemoveSecretAnswers(NbGraderPreprocessor):
    """Release secret homework without its folds, or the right options of its predictions."""

    def preprocess(self, notebook: NotebookNode, resources: ResourcesDict) -> PreprocessorResult:
        """Remove the written answers from `notebook`, if it has a secret exercise."""
        if is_secret_homework(notebook):
            remove_written_answers(notebook)
        return notebook, resources


class RebuildSubmission(NbGraderPreprocessor):
    """Accept any copy of a lesson, however its cells were edited. See `submissions.py`."""

    def preprocess(self, notebook: NotebookNode, resources: ResourcesDict) -> PreprocessorResult:
        """Return a new notebook with the student's text and the master's metadata."""
        notebook_id = resources["nbgrader"]["notebook"]
        assignment_id = resources["nbgrader"]["assignment"]
        course = self.parent.parent.coursedir  # the parent is the exporter of `Autograde`
        source_directory = Path(course.format_path(course.source_directory, ".", assignment_id))
        with Gradebook(resources["nbgrader"]["db_url"]) as gradebook:
            record = gradebook.find_notebook(notebook_id, assignment_id)
            master = load_master(record, source_directory / f"{notebook_id}.ipynb")
        return new_notebook(cells=rebuild_cells(notebook.cells, master)), resources


class CleanExecutedNotebook(NbGraderPreprocessor):
    """Remove the set-up cells that `RebuildSubmission` added, and simplify the errors."""

    def preprocess(self, notebook: NotebookNode, resources: ResourcesDict) -> PreprocessorResult:
        """Clean `notebook` in place, before its outputs are scored."""
        notebook.cells = [cell for cell in notebook.cells if not has_tag(cell, SETUP_TAG)]
        simplify_errors(get_code_cells(notebook))
        return notebook, resources


class RemoveSecretsFromFeedback(ClearHiddenTests):
    """Leave out hidden tests, and with them the output of other cells, which could repeat them."""

    def preprocess(self, notebook: NotebookNode, resources: ResourcesDict) -> PreprocessorResult:
        """Clean `notebook` in place, before it is converted to HTML."""
        had_hidden_tests = False
        for cell in filter(is_grade, notebook.cells):
            had_hidden_tests |= self._remove_hidden_test_region(cell)
        for cell in get_code_cells(notebook):
            if had_hidden_tests and not is_grade(cell):
                cell.outputs = []
        return notebook, resources
