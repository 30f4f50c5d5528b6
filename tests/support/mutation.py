"""Mutation testing of the exercises' cases: `python -m tests.support.mutation 03 mse_cost`.

A mutant is a reference answer with one small change. It survives if the cases call it correct.
Either the cases then need strengthening, or the mutant is a right answer too, and the lesson's
`test_answers.py` declares it, by its label, under the reason:

    EQUIVALENT_MUTANTS = {"rms": {"A square has no sign.": ["return np.mean((-v) ** 2)"]}}
"""

import argparse
import ast
import copy
import linecache
import sys
import warnings
from collections import Counter
from dataclasses import dataclass

import gdlib as gd
from gdlib.exercises import Exercise

from .lessons import SOURCES
from .mutation_operators import generate_replacements

# A mutant's endless `while` raises after this many iterations, long before the checker's timeout.
MAX_WHILE_ITERATIONS = 10_000


@dataclass(frozen=True)
class Mutant:
    """`label` is the first line of the changed statement, and is unique within an exercise."""

    label: str
    original_line: str
    source: str


def walk_with_statements(node, statement):
    """Yield each descendant of `node`, paired with the innermost statement that contains it."""
    for child in ast.iter_child_nodes(node):
        owner = child if isinstance(child, ast.stmt) else statement
        yield child, owner
        yield from walk_with_statements(child, owner)


def replace_node(tree, old_node, new_node):
    """Return a copy of `tree` with `new_node` in place of `old_node`."""
    return ast.fix_missing_locations(copy.deepcopy(tree, memo={id(old_node): new_node}))


def format_first_line(statement):
    """Return the statement's text, or only its header if it is compound."""
    return ast.unparse(statement).splitlines()[0]


def list_variables(definition):
    """Return the sorted names of a function's parameters and local variables."""
    names = set()
    for node in ast.walk(definition):
        match node:
            case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
    return sorted(names - {"_"})


def appends_list_to_itself(tree):
    """Return whether `tree` has `x.append(x)`, on which NumPy exhausts memory."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append"), args=[item]):
                items = item.elts if isinstance(item, ast.Tuple | ast.List) else [item]
                if name in map(ast.unparse, items):
                    return True
    return False


def generate_mutants(source):
    """Yield each distinct `Mutant` of the function that `source` defines."""
    definition = ast.parse(source).body[0]
    if ast.get_docstring(definition):
        del definition.body[0]
    variables = list_variables(definition)
    seen_sources = {ast.unparse(definition)}
    label_counts = Counter()
    for node, statement in walk_with_statements(definition, definition):
        for replacement in generate_replacements(node, variables):
            mutant_tree = replace_node(definition, node, replacement)
            mutant_source = ast.unparse(mutant_tree)
            if mutant_source in seen_sources or appends_list_to_itself(mutant_tree):
                continue
            seen_sources.add(mutant_source)
            original_line = format_first_line(statement)
            if isinstance(replacement, ast.Pass):
                label = f"delete {original_line}"
            else:
                label = format_first_line(replace_node(statement, node, replacement))
            label_counts[label] += 1
            if label_counts[label] > 1:
                label += f" #{label_counts[label]}"
            yield Mutant(label, original_line, mutant_source)


def limit_while_loops(source):
    """Return `source` with its `while` loops raising after `MAX_WHILE_ITERATIONS` in one call."""
    definition = ast.parse(source).body[0]
    loops = [node for node in ast.walk(definition) if isinstance(node, ast.While)]
    for loop in loops:
        countdown = ast.parse("next(_iterations)", mode="eval").body
        loop.test = ast.BoolOp(ast.And(), [countdown, loop.test])
    if loops:
        counter = ast.parse(f"_iterations = iter(range(1, {MAX_WHILE_ITERATIONS}))").body[0]
        definition.body.insert(0, counter)
    return ast.unparse(definition)


def compile_mutant(mutant, reference):
    """Return the mutant as a function, with a copy of the globals of `reference`."""
    source = limit_while_loops(mutant.source)
    filename = f"<mutant {hash(source)}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    namespace = dict(reference.__globals__)
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(compile(source, filename, "exec"), namespace)
    return namespace[reference.__name__]


def split_by_case(exercise):
    """Return one exercise for each case, with no mistakes, so that a failure is found cheaply."""
    return [
        Exercise(
            exercise.reference,
            cases=[tuple(case.values())],
            tolerance=exercise.tolerance,
            observe=exercise.observe,
        )
        for case in exercise.cases
    ]


def find_survivors(exercise, mutants):
    """Return those of `mutants` that pass every case of `exercise`."""
    single_case_exercises = split_by_case(exercise)
    survivors = []
    for mutant in mutants:
        function = compile_mutant(mutant, exercise.reference)
        if all(each.check(function) for each in single_case_exercises):
            survivors.append(mutant)
    return survivors


def list_exercise_names(lesson_number):
    """Return the names of the decorated functions in a lesson's `exercises.py`."""
    module = ast.parse((SOURCES[lesson_number] / "exercises.py").read_text())
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    return [
        function.name
        for function in functions
        if any(ast.unparse(each).startswith("exercise(") for each in function.decorator_list)
    ]


def read_equivalent_labels(lesson_number, exercise_name):
    """Return the labels that the lesson's `EQUIVALENT_MUTANTS` declares for this exercise."""
    module = ast.parse((SOURCES[lesson_number] / "test_answers.py").read_text())
    for statement in module.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="EQUIVALENT_MUTANTS")], value=value):
                labels_by_reason = ast.literal_eval(value).get(exercise_name, {})
                return {label for labels in labels_by_reason.values() for label in labels}
    return set()


def report_exercise(lesson_number, exercise_name):
    """Print undeclared survivors and stale declarations. Return whether there were none."""
    exercise = getattr(gd.exercises, exercise_name)
    mutants = list(generate_mutants(exercise.answer))
    survivors = find_survivors(exercise, mutants)
    declared_labels = read_equivalent_labels(lesson_number, exercise_name)
    surviving_labels = {mutant.label for mutant in survivors}
    print(f"{lesson_number} {exercise_name}: {len(survivors)} of {len(mutants)} mutants survive")
    for mutant in survivors:
        if mutant.label not in declared_labels:
            print(f'    "{mutant.label}",  # was: {mutant.original_line}')
    for label in sorted(declared_labels - surviving_labels):
        print(f"    declared equivalent, but no such mutant survives: {label}")
    sys.stdout.flush()
    return surviving_labels == declared_labels


def main():
    pairs = [(number, name) for number in SOURCES for name in list_exercise_names(number)]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", help="lesson numbers or exercise names; default: all")
    targets = set(parser.parse_args().targets)
    if unknown := targets.difference(*pairs):
        parser.error(f"no such lesson or exercise: {', '.join(sorted(unknown))}")
    results = [report_exercise(*pair) for pair in pairs if not targets or targets & set(pair)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
