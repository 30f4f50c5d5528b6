"""Every call gets arguments of its own, and what it does to them is judged."""

from functools import partial

import numpy as np
import pytest

import gdlib as gd
from gdlib.exercises import Exercise, Mistake, edit


class Counter:
    def __init__(self):
        self.count = 0

    def __call__(self):
        self.count += 1
        return self.count


def build_counting_closure():
    count = 0

    def increment():
        nonlocal count
        count += 1
        return count

    return increment


def call_twice(source):
    return source() + 10 * source()


@pytest.mark.parametrize(
    "build_source",
    [
        Counter,
        lambda: Counter().__call__,
        build_counting_closure,
        lambda: partial(build_counting_closure()),
        lambda: [1, 2, 3].pop,
        lambda: np.random.default_rng(0).normal,
    ],
)
def test_a_callable_with_state_is_copied(build_source):
    exercise = Exercise(call_twice, cases=[(build_source(),)])
    assert exercise.check(lambda source: np.dot([source(), source()], [1, 10]))
    assert not exercise.check(lambda source: 11 * source())


def test_nested_arguments_are_copied_and_keep_their_aliasing():
    def count_through_both(counter, nested):
        counter()
        return nested["sources"][0]()

    closure = build_counting_closure()
    exercise = Exercise(count_through_both, cases=[(closure, {"sources": (closure,)})])
    assert exercise.check(lambda counter, nested: 2)
    assert closure() == 1


def test_an_update_in_place_is_required_if_the_reference_returns_nothing():
    def halve(values):
        values /= 2

    def halve_by_slice(values):
        values[:] = 0.5 * values
        return values

    def halve_twice(values):
        values /= 4

    exercise = Exercise(halve, cases=[(np.array([1.0, 3.0]),), (np.array([2.5]),)])
    assert exercise.check(halve_by_slice)
    assert exercise.check(lambda values: None).mistake == "argument not updated"
    assert exercise.check(lambda values: values / 2).mistake == "argument not updated"
    assert "expected: [0.5, 1.5]" in exercise.check(halve_twice).message


def test_a_procedures_return_value_is_ignored_where_it_has_nothing_to_update():
    def clip(values):
        values[values > 1] = 1

    exercise = Exercise(clip, cases=[(np.array([0.5]),), (np.array([3.0]),)])
    assert exercise.check(lambda values: np.minimum(values, 1, out=values))


def test_a_reference_that_returns_none_in_only_some_cases_is_not_a_procedure():
    def find_lowest_negative(values):
        values.sort()
        return values[0] if values[0] < 0 else None

    exercise = Exercise(find_lowest_negative, cases=[([2, 1],), ([1, -1],)])
    assert exercise.check(lambda values: min(values) if min(values) < 0 else None)
    assert not exercise.check(min)


@pytest.mark.parametrize("build_source", [Counter, build_counting_closure])
def test_a_reference_may_return_one_of_its_callable_arguments(build_source):
    exercise = Exercise(lambda f, g: (g, 1), cases=[(build_source(), build_source())])
    assert exercise.check(lambda *functions: (functions[1], 1))
    assert not exercise.check(lambda *functions: (functions[0], 1))


GLOBAL_CALLS = []


def observe_global_calls(function, *arguments):
    GLOBAL_CALLS.clear()
    return function(*arguments), len(GLOBAL_CALLS)


@pytest.mark.parametrize("is_global", [False, True])
def test_observe_sees_the_calls_that_a_function_in_the_case_records(is_global):
    calls = GLOBAL_CALLS if is_global else []

    def square(x):
        calls.append(x)
        return x * x

    def observe_local_calls(function, *arguments):
        calls.clear()
        return function(*arguments), len(calls)

    observe = observe_global_calls if is_global else observe_local_calls
    exercise = Exercise(lambda f, x: 2 * f(x), cases=[(square, 3.0)], observe=observe)
    assert exercise.check(lambda f, x: f(x) * 2)
    assert not exercise.check(lambda f, x: f(x) + f(x))


def test_an_update_of_an_object_is_required_if_the_reference_returns_nothing():
    def advance(counter):
        counter.count += 1

    exercise = Exercise(advance, cases=[(Counter(),)])
    assert exercise.check(lambda counter: counter())
    assert not exercise.check(lambda counter: None)


@pytest.mark.parametrize(
    ("cases", "expected_message"),
    [
        ([(1, 2), (1,)], r"cases\[1\] of the exercise add\(x, y\) has length 1.*'y'"),
        ([(1, 2, 3)], "has length 3.*too many"),
        ([np.ones(2)], "must be a tuple.*ndarray"),
        ([3.0], "trailing comma"),
        ([(1, (number for number in [1]))], "argument y that cannot be copied"),
    ],
)
def test_an_unusable_case_is_refused_at_declaration(cases, expected_message):
    def add(x, y):
        return x + y

    with pytest.raises(ValueError, match=expected_message):
        Exercise(add, cases=cases)


def test_a_reference_may_take_any_number_of_arguments():
    exercise = Exercise(lambda *numbers: sum(numbers), cases=[(1, 2), (3, 4, 5)])
    assert exercise.check(lambda *numbers: np.sum(numbers))


@pytest.mark.parametrize(
    ("reference", "expected_message"),
    [
        (lambda x: None, "an empty answer would pass"),
        (lambda x: lambda: x, "cannot be compared"),
        (lambda x: [x] * 30_000, "too large"),
    ],
)
def test_a_reference_that_cannot_be_compared_gives_no_verdict(reference, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        Exercise(reference, cases=[(1.0,)]).check(lambda x: None)


def test_a_large_array_is_compared_by_its_values():
    exercise = Exercise(lambda x: np.full(30_000, x), cases=[(1.0,)])
    assert exercise.check(lambda x: x * np.ones(30_000))
    assert not exercise.check(lambda x: np.zeros(30_000))


@pytest.mark.torch
class TestPyTorch:
    @pytest.fixture
    def torch(self):
        import torch

        return torch

    @pytest.fixture
    def train_step(self, torch):
        def train_step(model, optimizer, X, y):
            optimizer.zero_grad()
            loss = torch.nn.functional.mse_loss(model(X), y)
            loss.backward()
            optimizer.step()
            return loss.item()

        torch.manual_seed(0)
        model = torch.nn.Sequential(
            torch.nn.Linear(3, 8), torch.nn.Dropout(0.5), torch.nn.Linear(8, 1)
        )
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
        cases = [(model, optimizer, torch.randn(size, 3), torch.randn(size, 1)) for size in (3, 7)]
        return Exercise(train_step, cases=cases)

    def test_a_training_step(self, torch, train_step):
        def take_step(model, optimizer, X, y, skip_update=False):
            loss = ((model(X) - y) ** 2).sum() / len(y)
            loss.backward()
            if not skip_update:
                optimizer.step()
            optimizer.zero_grad()
            return loss

        random_state = torch.get_rng_state()
        assert train_step.check(take_step) and train_step.check(take_step)
        assert torch.equal(torch.get_rng_state(), random_state)
        skipped = train_step.check(partial(take_step, skip_update=True))
        assert skipped.mistake == "argument not updated"
        assert "model = Sequential(Linear(3, 8), Dropout(p=0.5" in skipped.message
        assert "optimizer = SGD(lr=0.1)" in skipped.message
        assert not train_step.check(lambda *arguments: None)
        uncalled = train_step.check(lambda *arguments: take_step(*arguments).item)
        assert uncalled.mistake == "function not called" and "item()" in uncalled.message

    def test_initialization_in_place(self, torch):
        def clear_bias(layer):
            torch.nn.init.zeros_(layer.bias)

        exercise = Exercise(clear_bias, cases=[(torch.nn.Linear(200, 500),)])
        assert exercise.check(lambda layer: layer.bias.data.fill_(0))
        assert not exercise.check(lambda layer: [p.data.zero_() for p in layer.parameters()])
        assert "layer = Linear(200, 500)\n" in exercise.check(lambda layer: None).message

    @pytest.mark.parametrize("returns_norm", [False, True])
    def test_gradients_are_copied_and_compared(self, torch, returns_norm):
        def clip(model, limit):
            norm = torch.nn.utils.clip_grad_norm_(model.parameters(), limit)
            return norm if returns_norm else None

        def measure_norm(model, limit):
            return torch.cat([p.grad.flatten() for p in model.parameters()]).norm()

        def clip_by_scaling(model, limit):
            norm = measure_norm(model, limit)
            for parameter in model.parameters():
                parameter.grad *= min(1, limit / norm)
            return norm

        layer = torch.nn.Linear(2, 2)
        layer(torch.ones(3, 2)).sum().backward()
        exercise = Exercise(clip, cases=[(layer, 0.5), (layer, 100.0)])
        assert exercise.check(clip_by_scaling)
        assert not exercise.check(measure_norm)

    def test_returned_tensors_are_compared_by_value(self, torch):
        exercise = Exercise(lambda x: 2 * x, cases=[(torch.tensor([1.0, 4.0]).requires_grad_(),)])
        assert exercise.check(lambda x: x + x)
        assert exercise.check(lambda x: (x + x).bfloat16())
        assert exercise.check(lambda x: (x + x).to_sparse())
        assert "got:      [3, 12]" in exercise.check(lambda x: 3 * x).message

    def test_a_returned_model_is_compared_except_for_random_values(self, torch):
        def build_model(size, bias=0.0, activation=torch.nn.ReLU):
            layer = torch.nn.Linear(size, 2)
            torch.nn.init.constant_(layer.bias, bias)
            return torch.nn.Sequential(layer, activation())

        def build_after_other_draws(size):
            torch.rand(3)
            return build_model(size).eval()

        exercise = Exercise(lambda size: build_model(size), cases=[(2,), (3,)])
        assert exercise.check(build_after_other_draws)
        assert "0.bias\n  expected: [0, 0]" in exercise.check(partial(build_model, bias=1)).message
        assert not exercise.check(partial(build_model, activation=torch.nn.Tanh))
        assert not exercise.check(lambda size: build_model(size).requires_grad_(False))

    def test_eval_mode_is_required_if_the_reference_sets_it(self, torch):
        exercise = Exercise(lambda model: {"best": model.eval()}, cases=[(torch.nn.Dropout(),)])
        assert exercise.check(lambda model: {"best": model.train(False)})
        assert not exercise.check(lambda model: {"best": model})

    def test_a_returned_optimizer_is_compared_by_its_parameters(self, torch):
        def build_optimizer(model, index=0, lr=0.1):
            return torch.optim.SGD(model[index].parameters(), lr=lr)

        model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 2))
        exercise = Exercise(lambda model: build_optimizer(model), cases=[(model,)])
        assert exercise.check(build_optimizer)
        assert not exercise.check(partial(build_optimizer, index=1))
        assert not exercise.check(partial(build_optimizer, lr=0.2))

    def test_random_draws_match_without_a_tensor_in_the_case(self, torch):
        exercise = Exercise(lambda size: 2 * torch.randn(size), cases=[(3,)])
        assert exercise.check(lambda size: torch.randn(size) * 2)
        assert not exercise.check(torch.randn)

    def test_the_lessons_verdicts(self, torch):
        def forget_brackets(model, optimizer, loss_function, X, y):
            optimizer.zero_grad()
            loss = loss_function(model(X), y)
            loss.backward()
            optimizer.step()
            return loss.item

        assert gd.exercises.train_step.check(forget_brackets).mistake == "function not called"
        assert "Linear(200, 500)" in gd.exercises.he_initialise.check(lambda layer: None).message


def test_a_mistake_in_an_update_in_place_is_named():
    def halve(values):
        values /= 2

    def double(values):
        values += values

    mistakes = [Mistake("doubled", "Divide.", edit("/=", "*="))]
    exercise = Exercise(halve, cases=[(np.array([1.0, 3.0]),)], mistakes=mistakes)
    assert exercise.check(double).mistake == "doubled"
