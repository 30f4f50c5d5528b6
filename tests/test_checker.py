"""What the checker does for any exercise."""

import sys
import time
from functools import partial, wraps

import numpy as np
import pytest
from gdlib.lessons.common.sample_mistakes import MISSED_SAMPLES

import gdlib as gd
from gdlib.exercises import Exercise, Mistake, edit, rules, slip, trials
from gdlib.exercises import exercise as declare


@pytest.fixture
def exercise():
    @declare(
        cases=[
            (np.array([1.5, 2.0]), np.array([3.0, 1.0])),
            (np.array([1, 2, 4]), np.array([2, -1, 5])),
            (np.array([0.5, -1.0, 2.0, 4.0, 3.0]), np.array([1.0, 2.0, -3.0, 0.5, 7.0])),
        ],
        hints=["Multiply.", "Then average."],
        mistakes=[
            Mistake("largest", "Average them.", edit("np.mean", "np.max")),
            Mistake("minus", "Multiply them.", edit("x * y", "x - y")),
            Mistake("squared", "No square.", slip(lambda right: lambda x, y: right(x, y) ** 2)),
        ],
    )
    def mean_product(x, y):
        return np.mean(x * y)

    return mean_product


def use_processor(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def compute_with_matmul(x, y):
    return x @ y / len(x)


def multiply_in_place(x, y):
    x *= y
    return x.mean()


def misspell_variable(x, y):
    product = x * y
    return prodcut.mean() + product  # noqa: F821


def loop_forever(x, y):
    while True: pass  # fmt: skip  # noqa: E701


def catch_every_exception(x, y):
    while True:
        try:
            print("still here")
        except Exception:
            continue


def yield_forever(x, y):
    while True:
        yield x


def truncate_to_integers(x, y):
    shares = np.zeros_like(x)
    shares[:] = x * y / len(x)
    return shares.sum()


@pytest.mark.parametrize(
    ("function", "mistake", "expected_text"),
    [
        (lambda x, y: None, "no return", "return"),
        (lambda x, y: print(np.mean(x * y)), "print for return", "3.25"),
        (lambda x, y: np.mean(x ^ 2), "^ for a power", "x ** 2"),
        (lambda x, y: 2 * np.mean(x * y), "constant factor", "always 2 times"),
        (lambda x, y: -np.mean(x * y), "constant factor", "always -1 times"),
        (lambda x, y: x * y, "wrong shape", "shape (2,), where a single number"),
        (lambda x, y: np.mean(x * x), "ignored argument", "values of y"),
        (lambda x, y: 3.25, "constant result", "x = [1, 2, 4]"),
        (lambda x, y: x @ y * np.nan, "not a number", "NaN"),
        (lambda x, y: np.mean(x + y), None, "expected: 3.25\ngot:      3.75"),
        (lambda x, y: round(np.mean(x * y), 1), "rounded", "3.2"),
        (lambda x, y: np.mean(x * y) if x[0] > 1 else None, "no return on one path", "None"),
        (lambda x, y: np.mean(x * np.sign(y)), None, "differs"),
        (lambda x: x, "exception", "number of arguments"),
        (lambda x, y: sys.exit(), "exception", "SystemExit"),
        (multiply_in_place, "changed argument", "afterwards, x = [4.5, 2]"),
        (truncate_to_integers, "integers truncated", "(integers)"),
        (misspell_variable, "exception", "return prodcut.mean()"),
        (loop_forever, "endless loop", "while True: pass"),
        (catch_every_exception, "endless loop", "still here"),
        (yield_forever, "endless loop", "did not finish"),
        (lambda x, y: (x * y).mean, "function not called", "mean()"),
        (lambda x, y: [lambda: x @ y], "function not called", "Brackets"),
        (lambda x, y: np.mean, "function not called", "mean()"),
        (lambda x, y: object(), "wrong type", "type object"),
        (lambda x, y: np.mean(x * y) + 1j, None, "3.25+1j"),
        (3.25, "not a function", "no brackets"),
    ],
)
def test_general_rules(exercise, function, mistake, expected_text, monkeypatch):
    if mistake == "endless loop":
        monkeypatch.setattr(trials, "CASE_TIMEOUT_SECONDS", 0.3)
    verdict = exercise.check(function)
    assert (verdict.status, verdict.mistake) == ("incorrect", mistake)
    assert expected_text in verdict.message and "gdlib" not in verdict.message
    assert len(verdict.message) < 1500


@pytest.mark.parametrize(
    ("function", "mistake"),
    [
        (lambda x, y: x @ y, "factor of n"),
        (lambda x, y: x @ y / 2, "factor of n"),
        (lambda x, y: np.mean(x * y) / len(x), "factor of n"),
        (lambda x, y: x @ y / 342, "fixed count"),
    ],
)
def test_samples_that_are_miscounted(exercise, function, mistake):
    exercise.mistakes = MISSED_SAMPLES
    assert exercise.check(function).mistake == mistake


def test_right_for_one_step_and_wrong_after():
    def drift(gradient, theta, rates):
        for step, lr in enumerate(rates):
            theta = theta - lr * gradient(theta) + 0.01 * step
            yield theta

    assert gd.exercises.gradient_descent.check(drift).mistake == "wrong after the first step"


def test_a_run_of_nans_ignores_nothing():
    def return_nans(gradient, theta, rates):
        return [theta * np.nan for _ in rates]

    assert gd.exercises.gradient_descent.check(return_nans).mistake == "not a number"


def test_a_slow_function_is_not_questioned_for_long(exercise, monkeypatch):
    calls = []
    monkeypatch.setattr(trials, "NAMING_TIMEOUT_SECONDS", 0.03)
    verdict = exercise.check(lambda x, y: calls.append(use_processor(0.02)) or np.mean(x * x))
    assert verdict.status == "incorrect" and len(calls) <= len(exercise.cases) + 2


def test_many_slow_calls_are_no_endless_loop(monkeypatch):
    monkeypatch.setattr(trials, "CASE_TIMEOUT_SECONDS", 0.3)
    batches = gd.exercises.mini_batches
    verdict = batches.check(lambda *given: use_processor(0.06) or batches.reference(*given))
    assert verdict.mistake == "too slow"


def test_integers_that_were_not_asked_for_earn_a_warning():
    def center_in_copy(table):
        centred = table.copy()
        centred[:] = table - table.mean(axis=0)
        return centred

    centre = gd.exercises.centre_columns
    verdict = centre.check(center_in_copy)
    assert verdict and "integers" in verdict.message
    assert "integers" not in centre.check(lambda table: table - table.mean(axis=0)).message


def test_any_callable_and_debugging_prints_pass(exercise, capsys):
    assert exercise.check(partial(lambda x, y, say: print(say) or x @ y / len(x), say="hello"))
    assert capsys.readouterr().out == ""


def test_only_the_strict_form_raises(exercise):
    def stub(x, y):
        raise NotImplementedError

    assert exercise.check(stub).status == "not attempted"
    for function, expected_text in [(stub, "not attempted"), (np.dot, "incorrect")]:
        with pytest.raises(AssertionError, match=expected_text):
            exercise.require(function)
    assert exercise.require(compute_with_matmul).status == "correct"


def test_hints_come_one_at_a_time_and_the_answer_last(exercise):
    first, second, third = (repr(exercise.hint()) for _ in range(3))
    assert "Multiply." in first and "average" not in first and "Then average." in second
    assert third.endswith("def mean_product(x, y):\n    return np.mean(x * y)")


def test_progress_follows_the_latest_check(exercise):
    assert "Solved 0 of 1\n○ open" in repr(gd.exercises.progress(exercise))
    exercise.check(compute_with_matmul)
    assert "Solved 1 of 1" in repr(gd.exercises.progress(exercise))
    exercise.check(np.dot)
    assert "Solved 0 of 1\n✗" in repr(gd.exercises.progress(exercise))


def test_a_students_text_stays_text(exercise):
    def emit_html(x, y):
        print("<img src=x>")
        raise ValueError("<script>")

    for function in (emit_html, lambda x, y: "<script>"):
        page = exercise.check(function)._repr_html_()
        assert "&lt;script&gt;" in page and "<script" not in page and "<img" not in page


@pytest.mark.parametrize(
    ("function", "mistake"),
    [
        (lambda x, y: max(x * y), "largest"),
        (lambda x, y: max(x - y), "largest + minus"),
        (lambda x, y: (x.mean() - y.mean()) ** 2, "minus + squared"),
    ],
)
def test_edits_and_slips_alone_and_in_pairs(exercise, function, mistake):
    assert exercise.check(function).mistake == mistake


def test_edits_that_clash_warn_nobody(recwarn):
    @declare(
        cases=[(1.0,), (2.0,)],
        mistakes=[
            Mistake("fixed", "", edit("abs(x)", "3 * (x)")),
            Mistake("no product", "", edit(" * ", "  ")),  # together: 3 (x)
        ],
    )
    def size(x):
        return abs(x) * (x + 1)

    assert size.check(lambda x: x + 7).status == "incorrect" and not recwarn


def test_a_slow_search_for_pairs_leaves_the_other_rules_their_turn(exercise, monkeypatch):
    monkeypatch.setattr(trials, "NAMING_TIMEOUT_SECONDS", 1)
    behaves_like = trials.Attempt.behaves_like

    def compare_slowly(attempt, *slips, **keywords):
        attempt._cpu_deadline -= len(slips) - 1  # as if a pair took a second
        return behaves_like(attempt, *slips, **keywords)

    monkeypatch.setattr(trials.Attempt, "behaves_like", compare_slowly)
    assert exercise.check(lambda x, y: np.mean(x * x)).mistake == "ignored argument"


def test_an_edit_that_the_answer_lacks_is_refused():
    with pytest.raises(ValueError, match="no '2 . ' to edit"):
        Exercise(
            compute_with_matmul, cases=[(1, 2)], mistakes=[Mistake("a", "b", edit("2 * ", ""))]
        )


def compute_before_raise(x, y):
    total = x @ y  # noqa: F841
    raise NotImplementedError


def return_after_raise(x, y):
    raise NotImplementedError
    return x @ y / len(x)


def documented_stub(x, y):
    """The mean product."""
    raise NotImplementedError("to do")


def test_a_leftover_raise_is_an_attempt(exercise):
    for function in (
        compute_before_raise,
        return_after_raise,
        lambda x, y: documented_stub(x, y) + 1,
    ):
        assert exercise.check(function).mistake == "leftover raise"
    assert exercise.check(documented_stub).status == "not attempted"


def test_state_kept_between_calls(exercise):
    products = []
    verdict = exercise.check(lambda x, y: products.extend(x * y) or np.mean(products))
    assert verdict.mistake == "state kept between calls"


def test_an_argument_that_cancels_out_is_not_called_ignored(exercise):
    assert exercise.check(lambda x, y: np.mean(x * y / y)).mistake is None
    assert exercise.check(lambda x, y: np.sum(x) / len(y)).mistake == "ignored argument"


def test_our_own_answer_is_refused_under_any_name(exercise):
    ours = exercise.reference
    for function in (
        ours,
        partial(ours),
        lambda x, y: ours(x, y) if len(x) > 4 else compute_with_matmul(x, y),
    ):
        assert exercise.check(function).mistake == "not your own"
    assert gd.exercises.momentum.check(gd.momentum).mistake == "not your own"


def test_the_verdict_holds_the_hints_and_spends_none(exercise):
    pages = [exercise.check(np.dot)._repr_html_() for _ in range(2)]
    assert pages[0] == pages[1] and pages[0].endswith("</details>" * 3 + "</div>")
    assert pages[0].index("Multiply.") < pages[0].index("Then average.") < pages[0].index("def ")
    assert (
        "Hint 1 of 2" in repr(exercise.hint())
        and "Hint" not in exercise.check(compute_with_matmul)._repr_html_()
    )


def test_real_numbers_of_complex_type_are_real(exercise):
    assert exercise.check(lambda x, y: complex(x @ y / len(x)))
    assert exercise.check(lambda x, y: np.mean(x * y) + 1e-17j)
    eigenvalues = Exercise(lambda matrix: np.linalg.eigvalsh(matrix), cases=[(np.eye(2) + 1,)])
    assert eigenvalues.check(lambda matrix: np.sort(np.linalg.eig(matrix)[0]))
    assert eigenvalues.check(lambda matrix: [1 + 0j, np.complex128(3)])


def test_a_stub_is_recognized_when_decorated_or_without_source(exercise):
    @wraps(documented_stub)
    def wrapper(*arguments):
        return documented_stub(*arguments)

    namespace = {}
    exec("def stub(x, y):\n    raise NotImplementedError", namespace)
    for function in (wrapper, partial(documented_stub), namespace["stub"]):
        assert exercise.check(function).status == "not attempted"


def test_lambdas_on_one_line_are_told_apart(exercise):
    ignoring, cancelling = lambda x, y: x.sum() / y.shape[0], lambda x, y: (x * y / y).mean()
    assert exercise.check(ignoring).mistake == "ignored argument"
    assert exercise.check(cancelling).mistake is None


def test_an_error_in_a_general_rule_surfaces(exercise, monkeypatch):
    monkeypatch.setattr(rules, "VAGUE_RULES", [lambda attempt: attempt.no_such_attribute])
    with pytest.raises(AttributeError, match="no_such_attribute"):
        exercise.check(lambda x, y: np.mean(x + y))


def test_an_authors_test_that_raises_names_nothing(exercise):
    exercise.mistakes = [Mistake("broken", "", when=lambda attempt: 1 / 0)]
    assert exercise.check(lambda x, y: 2 * np.mean(x * y)).mistake == "constant factor"
