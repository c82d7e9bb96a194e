"""Small edits to the expressions in Python functions, as (function, start, stop, new text)."""

import ast
import copy
import re
from itertools import accumulate

from faults.c_edits import SWAPS

_PAIRS = [
    (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn),
    (ast.Add, ast.Sub), (ast.Mult, ast.FloorDiv), (ast.LShift, ast.RShift), (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
]  # fmt: skip
_OTHER = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_OTHER_FUNCTION = {"min": "max", "max": "min", "any": "all", "all": "any"}
_PASSED_OVER = (ast.Assert, ast.Raise, ast.pattern, ast.arguments)
_OPERATOR_IN_TEXT = re.compile(r"(?<= )(&&|\|\||==|!=|>=|[-+<>&|^])(?= )")


def python_edits(text, in_strings):
    """With `in_strings`, also to the operators of the code that the strings generate."""
    lines = text.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, lines))]

    def offset(line, column):
        return starts[line - 1] + len(lines[line - 1].encode()[:column].decode())

    for function, node in _expressions(ast.parse(text), None):
        start, stop = offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)
        for new in _in_text(text[start:stop]) if in_strings and _is_text(node) else _variants(node):
            yield function, start, stop, new


def _is_text(node):
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _is_sequence(node):
    if isinstance(node, ast.BinOp):
        return _is_sequence(node.left) or _is_sequence(node.right)
    return _is_text(node) or isinstance(node, ast.List | ast.Tuple | ast.ListComp)


def _expressions(node, function):
    if isinstance(node, _PASSED_OVER):
        return
    if isinstance(node, ast.FunctionDef):
        for statement in node.body[ast.get_docstring(node) is not None :]:
            yield from _expressions(statement, node.name)
        return
    if function and isinstance(node, ast.expr | ast.Expr):
        yield function, node
    for child in () if _is_text(node) else ast.iter_child_nodes(node):
        # A `strict=` only guards against a fault, as an assertion does.
        guard = isinstance(child, ast.keyword) and child.arg == "strict"
        if not (guard or child is getattr(node, "annotation", None)):
            yield from _expressions(child, function)


def _variants(node):
    edited = copy.copy(node)
    match node:
        case ast.Compare(ops=[op]) if type(op) in _OTHER:
            edited.ops = [_OTHER[type(op)]()]
        case ast.BinOp(left=left, right=right) if any(map(_is_sequence, (left, right))):
            return  # the other operator would only raise a TypeError, which any test sees
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in _OTHER:
            edited.op = _OTHER[type(op)]()
        case ast.UnaryOp(op=ast.Not() | ast.Invert() | ast.USub()):
            edited = node.operand
        case ast.IfExp():
            edited.body, edited.orelse = node.orelse, node.body
        case ast.Constant(value=bool()):
            edited.value = not node.value
        case ast.Constant(value=int()):
            edited.value = node.value + 1
        case ast.Call(func=ast.Name(id=name)) if name in _OTHER_FUNCTION:
            edited.func = ast.Name(_OTHER_FUNCTION[name])
        case ast.Expr(value=ast.Call(func=called)) if getattr(called, "id", "") != "assert_never":
            edited = ast.Constant(None)
        case _:
            return
    yield ast.unparse(edited)


def _in_text(source):
    for found in () if re.search(r"/\*|//", source) else _OPERATOR_IN_TEXT.finditer(source):
        yield source[: found.start()] + SWAPS[found[0]] + source[found.end() :]
