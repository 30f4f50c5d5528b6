"""Settings for all tests, and the tests that every lesson's directory gets."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

# These come after the line above, which affects only modules that are not yet imported.
import gdlib as gd  # noqa: E402
from gdlib.exercises.catalogue import index_exercises  # noqa: E402
from gdlib.publishing.chromium import find_chromium  # noqa: E402
from tests.support import lesson_tests  # noqa: E402
from tests.support.answers import ANSWERS  # noqa: E402
from tests.support.lessons import SOURCES, TORCH_LESSONS, run_lesson  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TORCH_LESSON_NAMES = {SOURCES[number].name for number in TORCH_LESSONS}


def pytest_configure(config):
    # Naming only lessons' directories selects their slow claims too.
    paths = {Path(argument).resolve() for argument in config.args}
    if config.option.markexpr == "not slow" and paths and paths <= set(SOURCES.values()):
        config.option.markexpr = ""
    # Workers and their kernels inherit this. Each would otherwise start a thread for every core.
    if config.option.numprocesses:
        os.environ.setdefault("OMP_NUM_THREADS", "1")


# Optional tools


def skip_without_torch():
    """Skip the current test or file if PyTorch is not installed."""
    if not find_spec("torch"):
        pytest.skip("PyTorch is not installed. For its lessons: pip install torch")


def pytest_runtest_setup(item):
    if item.get_closest_marker("browser") and not find_chromium():
        pytest.skip("No Chromium on PATH. Install it, or set CHROMIUM to Chrome's path.")
    if item.get_closest_marker("torch"):
        skip_without_torch()


class SkippedTorchFile(pytest.File):
    """A notebook or test module that cannot even be collected without PyTorch."""

    def collect(self):
        skip_without_torch()
        return []


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    collectors = yield
    needs_torch = {file_path.stem, file_path.parent.name} & TORCH_LESSON_NAMES
    if collectors and needs_torch and not find_spec("torch"):
        return [SkippedTorchFile.from_parent(parent, path=file_path)]
    return collectors


def fail_if_skipped(report):
    """Under REQUIRE_EVERYTHING, turn the `report` of a skip or an xfail into a failure."""
    if not (report.skipped and os.environ.get("REQUIRE_EVERYTHING")):
        return report
    if hasattr(report, "wasxfail"):
        reason = f"Expected failure: {report.wasxfail}\n{report.longreprtext}"
        del report.wasxfail  # pytest's exit status ignores failures that have this attribute
    else:
        _path, _line, reason = report.longrepr
    report.outcome = "failed"
    report.longrepr = f"REQUIRE_EVERYTHING is set, so every test must run and pass. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


# The tests of a lesson's directory


class AnswersModule(pytest.Module):
    """A `test_answers.py`, with the tests that every exercise gets."""

    def collect(self):
        for test in lesson_tests.ANSWER_TESTS:
            setattr(self.obj, test.__name__, test)
        return super().collect()


class ClaimsModule(pytest.Module):
    """A `test_claims.py`, with a last test that its claims cover every result."""

    def collect(self):
        test = lesson_tests.test_every_result_has_a_claim
        setattr(self.obj, test.__name__, test)
        items = super().collect()
        self.test_ids = {item.nodeid for item in items}
        return items


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.name == "test_answers.py":
        return AnswersModule.from_parent(parent, path=module_path)
    if module_path.name == "test_claims.py":
        return ClaimsModule.from_parent(parent, path=module_path)
    return None


def pytest_generate_tests(metafunc):
    directory = metafunc.definition.path.parent
    if metafunc.function is lesson_tests.test_verdict:
        answers = ANSWERS[directory]
        ids = [f"{name}-{getattr(function, '__name__', '')}" for name, function, *_ in answers]
        metafunc.parametrize("answer", answers, ids=ids)
    elif metafunc.function in lesson_tests.ANSWER_TESTS:
        names = [name for name, source in index_exercises().items() if source == directory]
        metafunc.parametrize("exercise", names, indirect=True)


@pytest.fixture
def exercise(request):
    """The exercise that this test's parameter names."""
    return getattr(gd.exercises, request.param)


@pytest.fixture
def lesson(request):
    """The lesson in this test's directory, after Run All."""
    return run_lesson(request.path.parent.name[:2])


# Selection and distribution


@pytest.hookimpl(trylast=True)  # after -k and -m have deselected
def pytest_collection_modifyitems(config, items):
    selected_ids = {item.nodeid for item in items}
    deselected = [item for item in items if needs_deselected_claims(item, selected_ids)]
    for item in deselected:
        items.remove(item)
    config.hook.pytest_deselected(items=deselected)
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(get_worker_group(item)))


def needs_deselected_claims(item, selected_ids):
    """Return whether `item` is a lesson's last test, and some of its claims will not run."""
    is_last_test = item.name == lesson_tests.test_every_result_has_a_claim.__name__
    return is_last_test and not item.parent.test_ids <= selected_ids


def get_worker_group(item):
    """Return the name under which tests share one worker, in order: their lesson's or file's."""
    if item.path.parent in SOURCES.values():
        return item.path.parent.name
    return item.nodeid.partition("::")[0]
