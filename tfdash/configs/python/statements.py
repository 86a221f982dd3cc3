"""Following statements in the order in which Python would run them."""

import ast
import builtins
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tfdash import limits
from tfdash.configs.python import messages, names
from tfdash.configs.python.calls import Calls
from tfdash.configs.python.environ_syntax import is_environ, sets_variables
from tfdash.configs.python.expressions import outside
from tfdash.configs.python.rules import NO_EFFECT
from tfdash.configs.python.scope import FUNCTIONS, chain
from tfdash.configs.python.startup import Event, Stage
from tfdash.configs.python.values import (
    BUILTINS,
    METHODS,
    CannotFollow,
    Raises,
    RaisesTooLate,
    Unknown,
    as_python_would,
    known,
    operate,
)

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_CHEAP_CALLS = {*BUILTINS, *(name for _, name in METHODS), *names.SLICES}
_FOLLOWED_CALLS = {*_CHEAP_CALLS, *names.MESSAGES, *names.SETTERS, *names.LISTERS, "print"}


class Jump(Exception):
    """A return, break or continue. If it only may happen, the code after it is skipped."""

    def __init__(self, node: Any, value: Any = None, is_certain: bool = True) -> None:
        self.node, self.value, self.is_certain = node, value, is_certain

    @property
    def why(self) -> str:
        return f"line {self.node.lineno} may return or break before it"


class Statements(Calls):
    def block(self, statements: list[ast.stmt]) -> None:
        for index, statement in enumerate(statements):
            try:
                self.record.spend()
                self._statement(statement)
            except Raises as error:
                if not error.line:
                    error.line = statement.lineno
                    error.is_in_config = (
                        self.has_changes([statement])
                        or self.record.lists_cards
                        or any(map(sets_variables, self.walk(statement)))
                    )
                raise
            except Jump as jump:
                if not jump.is_certain:
                    self.skip(statements[index + 1 :], jump.why)
                raise

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.value(value)
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.assign(target, result)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.value(value))
            case ast.AugAssign(target, op, value):
                before, result = self.value(target), Unknown()
                with suppress(CannotFollow):
                    result = operate(op, before, self.value(value))
                self.forget(before)  # a list is changed in place, under all its names
                self.assign(target, result)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in aliases:
                    self.bind(alias.asname or alias.name, outside(module + alias.name))
                    if (module + alias.name).partition(".")[0] == "tensorflow":
                        self.record.reach(Stage.IMPORTED, Event(node.lineno, "imports TensorFlow"))
            case ast.Delete([ast.Subscript(owner, key)]) if is_environ(self.value(owner)):
                self.record.environment.delete(self.value(key), node.lineno)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                self.bind(name, node)
                self.definitions[node] = self.variables
            case ast.ClassDef(body=body):
                self.methods |= {f.name: f for f in body if isinstance(f, FUNCTIONS)}
                with self._inside(self.variables):
                    self.block(body)
            case ast.If():
                self._if(node)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.With():
                self._with(node)
            case ast.Try():
                self._try(node)
            case ast.Assert(test):
                if not isinstance(holds := self.value(test), Unknown) and not holds:
                    raise Raises(AssertionError, "the assertion fails.")
            case ast.Raise(error):
                raise Raises(_exception(error) or Exception, "the code raises it itself.")
            case ast.Return(value):
                raise Jump(node, value and self.value(value))
            case ast.Break() | ast.Continue():
                raise Jump(node)
            case ast.Global(declared) | ast.Nonlocal(declared):
                self.outer_names |= {*declared}
            case _:
                self._skip_branches([node], "tfdash does not follow this kind of statement")

    def assign(self, target: ast.expr, value: Any) -> None:
        try:
            self._assign(target, value)
        except CannotFollow as reason:
            self.skip([target], str(reason))

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                is_nameless = isinstance(value, Unknown) and not value.name
                self.bind(name, Unknown(name, value.origin) if is_nameless else value)
            case ast.Tuple(targets) | ast.List(targets):
                if any(isinstance(one, ast.Starred) for one in targets):
                    raise CannotFollow("tfdash does not work out this assignment")
                if len(values := self.items(value)) != len(targets):
                    raise Raises(IndexError, f"{len(values)} values for {len(targets)} names.")
                for one, item in zip(targets, values, strict=True):
                    self.assign(one, item)
            case ast.Attribute(holder, name):
                self._set_attribute(target, self.value(holder), name, value)
            case ast.Subscript(holder, index):
                owner, key = self.value(holder), self.value(index)
                if is_environ(owner):
                    self.record.environment.set(key, value, target.lineno)
                    return
                known(owner, key, value)
                with as_python_would():
                    owner[key] = value
                if messages.is_part(owner):
                    self.record.changed(target.lineno)

    def _set_attribute(self, target: ast.expr, owner: Any, name: str, value: Any) -> None:
        if messages.is_message(owner):
            if isinstance(value, Unknown) and name in owner.DESCRIPTOR.fields_by_name:
                owner.ClearField(name)  # whatever it held is overwritten
                self.record.assigned(owner, name, None)
            known(value)
            messages.set_field(owner, name, value)
            self.record.assigned(owner, name, target.lineno)
        elif isinstance(owner, Unknown) and owner.name and not self.is_change(target):
            self.bind(f"{owner.name}.{name}", value)
        else:
            raise CannotFollow(f"{chain(target)[0] or 'its owner'} is not known to be a config")

    def _if(self, node: ast.If) -> None:
        try:
            known(test := self.value(node.test))
        except CannotFollow as reason:
            first, second = node.body, node.orelse
            if not self.has_changes(first):
                first, second = second, first
            if self.is_hopeful and self.has_changes(first):
                self.record.not_followed(
                    node.lineno,
                    f"{reason}, so the config is read as if line {first[0].lineno} runs",
                )
                self.name_changes(second, str(reason))
                self.block(first)
            else:
                self._skip_branches([*node.body, *node.orelse], f"it depends on line {node.lineno}")
        else:
            self.block(node.body if test else node.orelse)

    def _loop(self, node: ast.For | ast.While) -> None:
        source = self.value(node.iter) if isinstance(node, ast.For) else Unknown()
        items, has_changes = None, self.has_changes(node.body)
        with suppress(CannotFollow):
            items = self.items(source)
        calls = {chain(inner)[-1] for inner in self.walk(node) if isinstance(inner, ast.Call)}
        # A training loop is long, and has nothing to say about the config.
        if (
            items is None
            or len(items) > limits.SLICES
            or not (has_changes or calls <= _CHEAP_CALLS)
        ):
            if not (self.is_hopeful and has_changes):
                self._skip_branches([node], f"the loop of line {node.lineno} was not followed")
                return
            self.record.not_followed(node.lineno, "the loop is read as if it runs once")
            items = [Unknown()]
        for item in items:
            if isinstance(node, ast.For):
                self.assign(node.target, item)
            try:
                self.block(node.body)
            except Jump as jump:
                if not jump.is_certain:
                    self._skip_branches([node], jump.why)
                if isinstance(jump.node, ast.Return):
                    raise
                if isinstance(jump.node, ast.Break) or not jump.is_certain:
                    return
        self.block(node.orelse)

    def _skip_branches(self, nodes: list[ast.stmt], why: str) -> None:
        self.skip(nodes, why)
        jumps = [jump for node in nodes for jump in _jumps(node)]
        if jumps and not self.is_hopeful:
            raise Jump(max(jumps, key=lambda j: isinstance(j, ast.Return)), Unknown(), False)
        for jump in jumps:
            self.record.not_followed(
                jump.lineno, "the code is read as if it goes on past this line"
            )

    def _with(self, node: ast.With) -> None:
        was_eager, suppressed = self.is_eager, []
        for item in node.items:
            self.value(manager := item.context_expr)
            self.skip(
                [item.optional_vars] if item.optional_vars else [], "it comes from a with statement"
            )
            if chain(manager)[-1] == "as_default":  # of a Graph
                self.is_eager = False
            if chain(manager)[-1] == "suppress" and isinstance(manager, ast.Call):
                suppressed += manager.args
        try:
            self.block(node.body)
        except Raises as error:
            if not _is_among(error.kind, suppressed):
                raise
            self._caught(error, node.lineno)
        finally:
            self.is_eager = was_eager

    def _caught(self, error: Raises, line: int) -> None:
        self.record.has_caught = True
        self.record.has_caught_late_call |= isinstance(error, RaisesTooLate)
        message = (
            f"Line {error.line} raises {error.kind.__name__}: {error} Line {line} catches the"
            " error, so the program goes on without this setting and without the rest of the block."
        )
        self.record.remark(NO_EFFECT, error.line, message, error.fix)

    def _try(self, node: ast.Try) -> None:
        try:
            self.block(node.body)
        except Raises as error:
            handler = next((h for h in node.handlers if _catches(h, error.kind)), None)
            if not handler:
                raise
            self._caught(error, handler.lineno)
            self.block(handler.body)
        else:
            # A handler can still run if the block has an import or a call that is not followed.
            unseen = self.skip if self._has_unseen_work(node.body) else self.name_changes
            unseen(node.handlers, "it runs only after an exception")
            self.block(node.orelse)
        finally:
            self.block(node.finalbody)

    def _has_unseen_work(self, nodes: list[ast.stmt]) -> bool:
        return any(
            isinstance(node, ast.Import | ast.ImportFrom)
            or (isinstance(node, ast.Call) and chain(node)[-1] not in _FOLLOWED_CALLS)
            for node in self.walk(*nodes)
        )

    def enter(self, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any:
        is_generator = any(isinstance(n, ast.Yield | ast.YieldFrom) for n in self.walk(function))
        if is_generator or self.depth >= limits.PYTHON_CALL_DEPTH or "**" in named:
            raise CannotFollow(f"tfdash does not follow this call of {function.name[:80]}")
        self.entered.add(function)
        with self._inside(self.definitions.get(function, self.variables)):
            for name, value in self._parameters(function.args, arguments, named).items():
                self.assign(ast.Name(name), value)
            try:
                self.block(function.body)
            except Jump as jump:
                return jump.value
            except Raises as error:
                if error.is_in_config:
                    raise
                # Code that was not followed may have set up what the function needs.
                why = f"{function.name[:80]} could not be followed past line {error.line}"
                self.skip([s for s in function.body if s.end_lineno >= error.line], why)
                raise CannotFollow(why) from None
        return None

    def _parameters(
        self, declared: ast.arguments, arguments: list[Any], named: dict[str, Any]
    ) -> dict[str, Any]:
        ordered = [parameter.arg for parameter in (*declared.posonlyargs, *declared.args)]
        by_name = [parameter.arg for parameter in declared.kwonlyargs]
        defaults = dict(zip(reversed(ordered), reversed(declared.defaults), strict=False))
        defaults |= {n: d for n, d in zip(by_name, declared.kw_defaults, strict=True) if d}
        given = dict(zip(ordered, arguments, strict=False)) | named
        rest = [parameter.arg for parameter in (declared.vararg, declared.kwarg) if parameter]
        return {
            name: given[name]
            if name in given
            else self.value(defaults[name])
            if name in defaults
            else Unknown(name)
            for name in (*ordered, *by_name, *rest)
        }

    @contextmanager
    def _inside(self, outer: ChainMap[str, Any]) -> Iterator[None]:
        before = self.variables, self.outer_names, self.depth
        self.variables, self.outer_names, self.depth = outer.new_child(), set(), self.depth + 1
        try:
            yield
        finally:
            self.variables, self.outer_names, self.depth = before


def _jumps(node: ast.AST, in_loop: bool = False) -> Iterator[ast.stmt]:
    """The return, break and continue statements that jump out of `node`."""
    if isinstance(node, ast.Return) or (isinstance(node, ast.Break | ast.Continue) and not in_loop):
        yield node
    elif not isinstance(node, (*FUNCTIONS, ast.expr)):
        for child in ast.iter_child_nodes(node):
            yield from _jumps(child, in_loop or isinstance(node, _LOOPS))


def _exception(node: ast.expr | None) -> type[Exception] | None:
    found = vars(builtins).get(chain(node)[-1]) if node else None
    return found if isinstance(found, type) and issubclass(found, BaseException) else None  # type: ignore[return-value]


def _catches(handler: ast.ExceptHandler, kind: type[Exception]) -> bool:
    caught = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return handler.type is None or _is_among(kind, caught)


def _is_among(kind: type[Exception], written: list[Any]) -> bool:
    return issubclass(kind, tuple(filter(None, map(_exception, written))))
