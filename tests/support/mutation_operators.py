"""The small changes that mutation testing makes to one node of a syntax tree."""

import ast
import copy
from itertools import pairwise

OPERATOR_SWAPS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
NONCOMMUTATIVE_OPERATORS = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
# Each function or method is replaced by every other in its group.
FUNCTION_GROUPS = [
    ["sum", "mean", "max", "min"],
    ["any", "all"],
    ["argmin", "argmax"],
    ["minimum", "maximum"],
    ["std", "var"],
    ["mean", "median"],
    ["floor", "ceil", "round"],
    ["sin", "cos"],
    ["log", "log10", "log1p"],
    ["zeros", "ones"],
    ["zeros_like", "ones_like"],
    ["array", "asarray"],
    ["train", "eval"],
]


def generate_replacements(node, variables):
    """Yield the nodes that may replace `node`. `variables` are the function's local names."""
    yield from mutate_operator(node)
    yield from mutate_operands(node)
    yield from mutate_constant(node)
    yield from mutate_name(node, variables)
    yield from mutate_call(node)
    yield from mutate_subscript(node)
    yield from mutate_statement(node)


def mutate_operator(node):
    """Swap an arithmetic, Boolean or comparison operator."""
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for operator in OPERATOR_SWAPS.get(type(node.op), []):
                yield copy.replace(node, op=operator())
        case ast.Compare():
            for index, old_operator in enumerate(node.ops):
                for operator in OPERATOR_SWAPS[type(old_operator)]:
                    operators = list(node.ops)
                    operators[index] = operator()
                    yield copy.replace(node, ops=operators)


def mutate_operands(node):
    """Keep only one operand of an expression, or swap two."""
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
            if isinstance(node.op, NONCOMMUTATIVE_OPERATORS):
                yield copy.replace(node, left=right, right=left)
        case ast.BoolOp():
            yield from node.values
        case ast.UnaryOp():
            yield node.operand
        case ast.IfExp():
            yield from (node.body, node.orelse)
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Tuple(elts=[first, second]) | ast.List(elts=[first, second]):
            yield copy.replace(node, elts=[second, first])


def mutate_constant(node):
    """Negate a Boolean, move an integer by one, or scale a float."""
    match node:
        case ast.Constant(value=bool(value)):
            values = [not value]
        case ast.Constant(value=int(value)):
            values = [value + 1, value - 1]
        case ast.Constant(value=float(value)):
            values = [2 * value, 0.0] if value else [1.0]
        case _:
            values = []
    for value in values:
        yield ast.parse(repr(value), mode="eval").body  # a negative number is a UnaryOp


def mutate_name(node, variables):
    """Read another variable, or use a related function or method."""
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            others = variables if name in variables else list_related_functions(name)
            for other in others:
                yield copy.replace(node, id=other)
        case ast.Attribute(attr=name):
            for other in list_related_functions(name):
                yield copy.replace(node, attr=other)


def list_related_functions(name):
    """Return the names that share a group of `FUNCTION_GROUPS` with `name`."""
    return [other for group in FUNCTION_GROUPS if name in group for other in group]


def mutate_call(node):
    """Drop a call, swap two adjacent arguments, or drop a keyword argument such as `axis`."""
    if not isinstance(node, ast.Call):
        return
    yield from (argument for argument in node.args if not isinstance(argument, ast.Starred))
    if isinstance(node.func, ast.Attribute):
        yield node.func.value
    for index, (first, second) in enumerate(pairwise(node.args)):
        arguments = list(node.args)
        arguments[index : index + 2] = [second, first]
        yield copy.replace(node, args=arguments)
    for dropped in node.keywords:
        yield copy.replace(node, keywords=[each for each in node.keywords if each is not dropped])


def mutate_subscript(node):
    """Drop a subscript, or one bound or the step of a slice."""
    match node:
        case ast.Subscript(ctx=ast.Load()):
            yield node.value
        case ast.Slice():
            for field in ("lower", "upper", "step"):
                yield copy.replace(node, **{field: None})


def mutate_statement(node):
    """Delete a statement, swap `break` for `continue`, or change the kind of an assignment."""
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    match node:
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.AugAssign():
            yield ast.Assign([node.target], node.value)
        case ast.Assign(targets=[ast.Name() as target], value=ast.BinOp(left=ast.Name()) as value):
            if value.left.id == target.id:
                yield ast.AugAssign(target, value.op, value.right)
