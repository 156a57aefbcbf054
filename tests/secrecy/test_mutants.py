"""Removing any one check from the policy makes one of its tests fail."""

import ast
import copy
import inspect
import sys
import types

import pytest
from django.db import transaction

from surveys.conferences import policy
from surveys.errors import OpenRankError
from tests.secrecy import test_policy

TREE = ast.parse(inspect.getsource(policy))
TESTS = [test for name, test in vars(test_policy).items() if name.startswith("test_")]
# Not a check: it lets the query use an index, and the next filter is stricter.
INDEX_HINT = "Assignment.objects.current(self.conference).filter(person__in=self.identities)"


def weakenings(node):
    """Yield copies of a syntax node, each with one check taken out."""
    match node:
        case ast.If():
            yield ast.If(ast.Constant(False), node.body, node.orelse)
        case ast.Expr(ast.Call(func)) if "require" in ast.unparse(func):
            yield ast.Pass()
        case ast.BoolOp(ast.And(), operands):
            yield from operands
        case ast.BinOp(left, ast.BitOr(), right) if isinstance(left, ast.Call):
            yield from (left, right)
        case ast.Call(ast.Name("Rule"), [roles, *stages], keywords):
            yield ast.Call(node.func, [ast.parse("tuple(Role)").body[0].value, *stages], keywords)
            if stages:
                yield ast.Call(node.func, [roles], keywords)
            for dropped in keywords:
                yield ast.Call(node.func, node.args, [k for k in keywords if k is not dropped])
        case ast.Call(ast.Attribute(rows, "filter" | "exclude"), _, keywords):
            yield ast.Call(ast.Attribute(rows, "all", ast.Load()), [], [])
            for dropped in keywords if len(keywords) > 1 else ():
                yield ast.Call(node.func, [], [k for k in keywords if k is not dropped])
        case ast.Call(ast.Attribute(_, "union" | "among"), arguments):
            for dropped in arguments:
                yield ast.Call(node.func, [a for a in arguments if a is not dropped], [])
        case ast.Set(members) if len(members) > 1:
            yield from (ast.Set([m for m in members if m is not dropped]) for dropped in members)


def mutants():
    for position, node in enumerate(ast.walk(TREE)):
        for weaker in weakenings(node):
            if ast.unparse(node) not in (ast.unparse(weaker), INDEX_HINT):
                yield f"line {node.lineno}: {ast.unparse(weaker)[:90]}", position, weaker


def load_mutant(position, weaker):
    tree = copy.deepcopy(TREE)
    target = list(ast.walk(tree))[position]

    class Swap(ast.NodeTransformer):
        def visit(self, node):
            return weaker if node is target else self.generic_visit(node)

    module = types.ModuleType("mutant_policy")
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    exec(ast.unparse(ast.fix_missing_locations(Swap().visit(tree))), vars(module))
    return module


def fails(test, module):
    with transaction.atomic():
        try:
            test(module)
        except (AssertionError, OpenRankError):
            return True
        finally:
            transaction.set_rollback(True)
    return False


@pytest.mark.django_db
def test_no_weakened_policy_passes_the_policys_tests():
    unchanged = load_mutant(0, TREE)
    assert not any(fails(test, unchanged) for test in TESTS)

    tests, survivors, tried = list(TESTS), [], 0
    for name, position, weaker in mutants():
        module, tried = load_mutant(position, weaker), tried + 1
        if killer := next((test for test in tests if fails(test, module)), None):
            tests.insert(0, tests.pop(tests.index(killer)))  # Neighbours tend to fail the same one.
        else:
            survivors.append(name)

    assert tried > 70
    assert not survivors, "\n".join(survivors)
