"""Rebuild a submitted notebook so that editing its cells' structure does not change its marks.

JupyterLab duplicates nbgrader's metadata when a cell is copied or split, and loses it when cells
are merged, and a notebook from `gdlib start` has none. So that metadata is only a hint here:
answers are found by their functions' names, and every test is taken from the master.
"""

import ast
import copy
import io
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from nbgrader.utils import is_solution

from .master import Master, is_autograded
from .notebooks import has_tag
from .syntax import (
    defines_name,
    find_called_names,
    find_checks,
    find_continuation_lines,
    parse_cell,
    parse_statements,
)

SETUP_TAG = "grading-setup"
SKIP_TAG = "skip-execution"  # nbclient does not run a cell with this tag
MAX_SPLIT_CELL_COUNT = 8
ENDS_WITHIN_LINE = re.compile(r"^[^#\n]*\S \Z", re.M)  # as "return " does, split from its value
CELL_FACTORIES = frozendict(code=new_code_cell, markdown=new_markdown_cell, raw=new_raw_cell)


@dataclass(eq=False)
class Block:
    """A cell of the rebuilt notebook.

    Attributes:
        source: The student's text.
        cell_type: "code", "markdown" or "raw".
        grade_id: The master's cell that this block is, if any. Several may claim one at first.
        attachments: The images that a Markdown cell embeds.
        is_skipped: Whether the cell has `SKIP_TAG`, which the master's cells never inherit.
    """

    source: str
    cell_type: str = "code"
    grade_id: str | None = None
    attachments: dict[str, object] = field(default_factory=dict)
    is_skipped: bool = False


def rebuild_cells(submitted_cells: list[NotebookNode], master: Master) -> list[NotebookNode]:
    """Return the cells to execute: the student's, in order, with each of the master's tests once.

    The result starts with the master's imports and helper functions, tagged `SETUP_TAG`, in case
    the student deleted or moved their cells.
    """
    blocks = [block for cell in submitted_cells for block in _read_cell(cell, master)]
    setup_cells = []
    if master.checks:
        blocks = _join_split_cells(blocks)
        blocks = [part for block in blocks for part in _separate_merged_cell(block, master)]
        for statement in master.list_setup_statements():
            setup_cells.append(new_code_cell(statement, metadata={"tags": [SETUP_TAG]}))
    blocks = _deduplicate_grade_ids(blocks, master)
    answers = {grade_id: _select_answer(blocks, grade_id, master) for grade_id in master.checks}
    for grade_id, answer in answers.items():
        if answer is not None:
            _move_test_below_answer(blocks, grade_id, answer)
    present_ids = {block.grade_id for block in blocks}
    for grade_id, cell in master.cells.items():
        if is_autograded(cell) and grade_id not in present_ids:
            blocks.append(Block("", grade_id=grade_id))
    return setup_cells + [_create_cell(block, master) for block in blocks]


def _read_cell(cell: NotebookNode, master: Master) -> list[Block]:
    """Convert `cell` to a block, or to two if the student's text is in a read-only cell."""
    metadata = cell.metadata.get("nbgrader")
    grade_id = str(metadata.get("grade_id")) if isinstance(metadata, dict) else ""
    block = Block(cell.source, cell.cell_type, attachments=cell.get("attachments", {}))
    block.is_skipped = has_tag(cell, SKIP_TAG)
    master_cell = master.cells.get(grade_id)
    if master_cell is None:
        return [block]
    if is_solution(master_cell):
        return [replace(block, grade_id=grade_id)]
    read_only_block = Block("", master_cell.cell_type, grade_id)
    if set(cell.source.splitlines()) <= set(master_cell.source.splitlines()):
        return [read_only_block]
    return [block, read_only_block]


def _join_split_cells(blocks: list[Block]) -> list[Block]:
    """Join consecutive code blocks that are valid Python only together."""
    joined_blocks = []
    index = 0
    while index < len(blocks):
        following_blocks = blocks[index + 1 : index + MAX_SPLIT_CELL_COUNT]
        joined_block, joined_count = _join_fragments(blocks[index], following_blocks)
        joined_blocks.append(joined_block)
        index += joined_count
    return joined_blocks


def _join_fragments(first: Block, following_blocks: list[Block]) -> tuple[Block, int]:
    """Join the function in `first` with those of `following_blocks` that were split from it.

    Returns:
        The longest join that is valid Python, or else `first`, and the number of blocks in it.
    """
    result = (first, 1)
    if first.cell_type != "code" or "def" not in first.source:
        return result
    is_complete = parse_cell(first.source) is not None
    candidates = [first.source]
    fragments = takewhile(lambda block: block.cell_type == "code", following_blocks)
    for count, fragment in enumerate(fragments, 2):
        # A split between two lines drops the line break. One within a line drops nothing.
        separators = ["\n", ""]
        if is_complete and parse_cell(fragment.source) is not None:
            if not ENDS_WITHIN_LINE.search(result[0].source):
                break
            separators = [""]
        candidates = [
            source + separator + fragment.source
            for source in candidates
            for separator in separators
        ]
        valid_source = next((source for source in candidates if parse_cell(source)), None)
        is_complete = valid_source is not None
        if valid_source is not None:
            result = (replace(first, source=valid_source), count)
        if not fragment.source or find_checks(fragment.source):
            break
    return result


def _separate_merged_cell(block: Block, master: Master) -> list[Block]:
    """Split `block` at its checks, its answers and the lesson's prose, and mark the checks.

    A failing check or a syntax error then stops no other answer from being defined.
    """
    has_answer = any(defines_name(block.source, name) for name in master.function_names)
    if block.cell_type != "code" and (not has_answer or "```" in block.source):
        return [block]
    may_have_prose = has_answer and parse_cell(block.source) is None
    grade_ids_by_check = {check: grade_id for grade_id, check in master.checks.items()}
    parts = [replace(block, source="")]
    continuation_lines = find_continuation_lines(block.source)
    for line_number, line in enumerate(io.StringIO(block.source), start=1):
        if line_number in continuation_lines:
            parts[-1].source += line
        elif checks := find_checks(line):
            parts.append(Block(line, grade_id=grade_ids_by_check.get(checks[-1])))
            parts.append(replace(block, source=""))
        elif may_have_prose and _is_prose(line, parts[-1].source, master):
            parts.append(Block(line, "markdown"))
            parts.append(replace(block, source=""))
        elif _starts_another_answer(line, parts[-1].source, master):
            parts.append(replace(block, source=line))
        else:
            parts[-1].source += line
    if len(parts) == 1:
        return [block]
    return [replace(part, source=part.source.strip("\n")) for part in parts if part.source.strip()]


def _is_prose(line: str, preceding_source: str, master: Master) -> bool:
    """Return whether `line` is from the lesson's Markdown, and not part of the student's code."""
    continues_code = line.startswith(" ") and bool(preceding_source.strip())
    if continues_code or line.startswith("def "):
        return False
    return line.rstrip("\n") in master.prose_lines


def _starts_another_answer(line: str, preceding_source: str, master: Master) -> bool:
    """Return whether `line` starts an answer, and `preceding_source` already holds one."""
    names = master.function_names
    follows_decorator = preceding_source.rstrip().rpartition("\n")[2].startswith("@")
    starts_answer = not follows_decorator and any(defines_name(line, name) for name in names)
    return starts_answer and any(defines_name(preceding_source, name) for name in names)


def _deduplicate_grade_ids(blocks: list[Block], master: Master) -> list[Block]:
    """Leave each grade id on its last block, preferring a solution that the student edited."""
    for grade_id, master_cell in master.cells.items():
        copies = [block for block in blocks if block.grade_id == grade_id]
        if is_solution(master_cell):
            edited_copies = [block for block in copies if block.source != master_cell.source]
            kept_copies = (edited_copies or copies)[-1:]
            for block in copies:
                if block not in kept_copies:
                    block.grade_id = None
        else:
            blocks = [block for block in blocks if block not in copies[:-1]]
    return blocks


def _select_answer(blocks: list[Block], grade_id: str, master: Master) -> Block | None:
    """Return the definition that the test `grade_id` is to judge, and remove its unedited copies.

    It is the last attempt above the test, as in Run All, or else the last one below it.
    """
    name = master.checks[grade_id].function_name
    attempts = _find_attempts(blocks, name, master)
    if not attempts:
        return None
    for block in blocks:
        if block.cell_type == "code":
            block.source = _remove_stubs(block.source, name)
    blocks_above = list(takewhile(lambda block: block.grade_id != grade_id, blocks))
    attempts_above = [block for block in attempts if block in blocks_above]
    answer = (attempts_above or attempts)[-1]
    _mark_as_solution(answer, blocks, name, master)
    return answer


def _move_test_below_answer(blocks: list[Block], grade_id: str, answer: Block) -> None:
    """Make the test `grade_id` follow `answer` and the functions that it calls."""
    index = max(map(blocks.index, _find_dependencies(blocks, answer))) + 1
    if any(block.grade_id == grade_id for block in blocks[index:]):
        return
    # The code cells that follow an answer may define its constants.
    while index < len(blocks) and blocks[index].cell_type == "code" and not blocks[index].grade_id:
        index += 1
    blocks[:index] = [
        *(block for block in blocks[:index] if block.grade_id != grade_id),
        Block("", grade_id=grade_id),
    ]


def _find_dependencies(blocks: list[Block], answer: Block) -> list[Block]:
    """Return `answer`, and the first definition of each function that it calls, at any depth."""
    code_blocks = [block for block in blocks if block.cell_type == "code"]
    dependencies = [answer]
    for dependency in dependencies:  # the list grows during the loop
        for name in find_called_names(dependency.source):
            definitions = [block for block in code_blocks if defines_name(block.source, name)]
            if definitions and definitions[0] not in dependencies:
                dependencies.append(definitions[0])
    return dependencies


def _find_attempts(blocks: list[Block], name: str, master: Master) -> list[Block]:
    """Return the blocks in which the student defines `name`.

    If no code block does, the last one that was changed to Markdown or raw becomes code again.
    """
    attempts = []
    for block in blocks:
        source = _remove_stubs(block.source, name)
        for given_source in master.given_sources:
            if defines_name(given_source, name):
                source = source.replace(given_source, "")
        if defines_name(source, name):
            attempts.append(block)
    code_attempts = [block for block in attempts if block.cell_type == "code"]
    if code_attempts:
        return code_attempts
    retyped_attempts = [block for block in attempts if "```" not in block.source][-1:]
    for block in retyped_attempts:
        block.cell_type = "code"
    return retyped_attempts


def _remove_stubs(source: str, name: str) -> str:
    """Return `source` without definitions of `name` that only raise `NotImplementedError`."""
    if not defines_name(source, name):
        return source
    lines = source.split("\n")
    for statement in reversed(parse_statements(source)):
        if isinstance(statement, ast.FunctionDef) and statement.name == name:
            body = statement.body[1:] if ast.get_docstring(statement) else statement.body
            if len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError"):
                del lines[statement.lineno - 1 : statement.end_lineno]
    return "\n".join(lines)


def _mark_as_solution(answer: Block, blocks: list[Block], name: str, master: Master) -> None:
    """Move the grade id of the master's solution cell for the function `name` to `answer`."""
    for grade_id, master_cell in master.cells.items():
        if is_solution(master_cell) and defines_name(master_cell.source, name):
            for block in blocks:
                if block.grade_id == grade_id:
                    block.grade_id = None
            answer.grade_id = grade_id


def _create_cell(block: Block, master: Master) -> NotebookNode:
    """Return a valid cell for `block`, with a new id and the master's grading metadata."""
    master_cell = master.cells.get(block.grade_id or "")
    if master_cell is not None and not is_solution(master_cell):
        return copy.deepcopy(master_cell)
    cell_type = master_cell.cell_type if master_cell else block.cell_type
    cell = CELL_FACTORIES.get(cell_type, new_raw_cell)(block.source)
    if master_cell is not None:
        cell.metadata = copy.deepcopy(master_cell.metadata)
    elif block.is_skipped:
        cell.metadata.tags = [SKIP_TAG]
    if cell_type == "markdown" and block.attachments:
        cell.attachments = block.attachments
    return cell
