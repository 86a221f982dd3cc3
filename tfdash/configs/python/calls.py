"""What a call does: one of TensorFlow's, of protobuf's, a builtin, or the code's own function."""

import ast
from abc import abstractmethod
from typing import Any

from tfdash.configs.python import messages, names
from tfdash.configs.python.config_calls import call_tf_config
from tfdash.configs.python.environ_syntax import environment_call, is_environment_call
from tfdash.configs.python.expressions import Expressions, all_known
from tfdash.configs.python.messages import is_declaration, is_part
from tfdash.configs.python.scope import FUNCTIONS
from tfdash.configs.python.startup import canonical
from tfdash.configs.python.tf_config import Slice
from tfdash.configs.python.values import (
    BUILTINS,
    METHODS,
    CannotFollow,
    Raises,
    Unknown,
    as_python_would,
    known,
    mapped,
    parts,
)


class Calls(Expressions):
    @abstractmethod
    def enter(self, function: Any, arguments: list[Any], named: dict[str, Any]) -> Any: ...

    def call(self, node: ast.Call) -> Any:
        owner, name = self._callee(node.func)
        arguments = self.values(node.args)
        named = self._named(node)
        try:
            result = self._dispatch(node, owner, name, arguments, named)
        except CannotFollow as reason:
            given = [*arguments, *named.values()]
            for value in (owner, *(() if names.ONLY_READS.fullmatch(name) else given)):
                self.forget(value)
                if any(map(is_part, parts(value))):
                    self.record.not_followed(node.lineno, str(reason))
            if isinstance(owner, Unknown) and (made_by := canonical(owner.origin or owner.name)):
                reason.result = Unknown(origin=f"{made_by}()"[:200])
            raise
        is_own_function = isinstance(owner, FUNCTIONS)  # its statements have their own lines
        if not is_own_function and any(map(is_part, (owner, result, *arguments))):
            self.record.changed(node.lineno)
        return result

    def _callee(self, func: ast.expr) -> tuple[Any, str]:
        """For a method, its owner and its name. For anything else, itself and its name, if any."""
        if isinstance(func, ast.Attribute):
            owner = self.value(func.value)
            is_nested = is_declaration(owner) and func.attr != "FromString"
            if not (is_nested or isinstance(owner, Unknown)):
                return owner, func.attr
            if isinstance(owner, Unknown) and owner.name == "self" and func.attr in self.methods:
                return self.methods[func.attr], func.attr
            callee = self.attribute(owner, func.attr)
            return callee, func.attr if isinstance(callee, Unknown) else ""
        callee = self.value(func)
        return callee, callee.name.rpartition(".")[2] if isinstance(callee, Unknown) else ""

    def _named(self, node: ast.Call) -> dict[str, Any]:
        """An unknown `**options` is kept under the name `**`."""
        named = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            is_spread = keyword.arg is None and isinstance(value, dict)
            pairs = value.items() if is_spread else [(keyword.arg or "**", value)]
            named.update({str(name): one for name, one in pairs})
        return named

    def _dispatch(
        self, node: ast.Call, owner: Any, name: str, arguments: list[Any], named: dict[str, Any]
    ) -> Any:
        if isinstance(owner, FUNCTIONS):
            return self.enter(owner, [Unknown("self")] * bool(name) + arguments, named)
        if isinstance(owner, Unknown):
            return self._outside(node, owner, name, arguments, named)
        if is_declaration(owner) and not name:
            return self._construct(node, owner, arguments, named)
        known(*arguments, *named.values())
        if is_declaration(owner):
            message = self.record.made(messages.construct(owner, [], {}), node.lineno)
            messages.call_method(message, "ParseFromString", arguments, named)
            return message
        if is_part(owner):
            result = messages.call_method(owner, name, arguments, named)
            self.record.copied([arguments, named], node.lineno)
            return result
        return _worked_out(METHODS.get((type(owner), name)), name, [owner, *arguments], named)

    def _construct(
        self, node: ast.Call, declared: Any, arguments: list[Any], named: dict[str, Any]
    ) -> Any:
        lines = {keyword.arg or "**": keyword.lineno for keyword in node.keywords}
        fields = {}
        for name, value in named.items():
            try:
                [fields[name]] = all_known([value])
            except CannotFollow as reason:
                self.record.not_followed(lines.get(name, node.lineno), str(reason))
        message = messages.construct(declared, all_known(arguments), fields)
        self.record.copied(fields, node.lineno)
        followed = {name: line for name, line in lines.items() if name in fields}
        return self.record.made(message, node.lineno, followed)

    def _outside(
        self,
        node: ast.Call,
        callee: Unknown,
        name: str,
        arguments: list[Any],
        named: dict[str, Any],
    ) -> Any:
        """A call of something that the code does not define."""
        dotted, given = callee.name, [*arguments, *named.values()]
        if is_environment_call(dotted):
            return environment_call(self.record.environment, name, arguments, named, node.lineno)
        if dotted.endswith("app.run"):  # absl's, and TensorFlow 1's, which call main(argv)
            main = next(iter(given), self.globals.get("main"))
            if isinstance(main, FUNCTIONS):
                return self.enter(main, [Unknown()], {})
        has_stable_names = not self.record.is_before(names.FIRST_WITH_STABLE_NAMES)
        _refuse_a_wrong_module(dotted, has_stable_names)
        if canonical(dotted) in ("tf.Session", "tf.InteractiveSession"):
            self._notice_session(node, arguments, named)
        if takes_a_copy := names.COPIES.fullmatch(name):
            self.record.copied(given, node.lineno, is_used=True)
        by_keyword = named.get("config") or named.get("session_config") or named.get("**")
        config = by_keyword or next(filter(messages.is_message, given), None)
        self.notice_start(node, callee.origin or dotted, config)
        if takes_a_copy:
            if isinstance(named.get("config"), Unknown):
                self.record.not_followed(node.lineno, "its config is known only when the code runs")
            return Unknown()
        if name in (*names.SETTERS, *names.LISTERS):
            current_name = names.OLD_NAMES.get(name, name)
            return call_tf_config(self.record, node.lineno, current_name, arguments, named)
        if name in names.SLICES:
            known(*given)
            with as_python_would():
                return Slice(*arguments, **named)
        if dotted.endswith(("text_format.Parse", "text_format.Merge")) and len(given) == 2:
            return messages.parse_into(name, *all_known(given))
        if dotted == "setattr" and len(arguments) == 3 and messages.is_message(arguments[0]):
            message, field, value = all_known(arguments)
            return messages.set_field(message, str(field), value)
        if dotted == "map" and len(arguments) == 2 and isinstance(arguments[1], list | tuple):
            with as_python_would():
                return mapped(*arguments)
        if names.OTHER_SETTER.fullmatch(dotted):
            raise CannotFollow(f"no field of a ConfigProto stands for {name}")
        return _worked_out(BUILTINS.get(dotted), name, arguments, named)

    def _notice_session(self, node: ast.Call, arguments: list[Any], named: dict[str, Any]) -> None:
        if arguments and messages.is_message(arguments[0]):
            raise Raises(TypeError, "a Session's first argument is its target. Write config=.")
        if len(arguments) < 3 and not named.keys() & {"config", "**"}:
            self.record.session_without_config = node.lineno


def _refuse_a_wrong_module(dotted: str, has_stable_names: bool) -> None:
    module, _, name = canonical(dotted).rpartition(".")
    if module in names.MODULES and (homes := names.HOMES.get(name)) and module not in homes:
        raise Raises(AttributeError, f"{module} has no {name}. It is in {homes[0]}.")
    if module == "tf.config" and not has_stable_names and name in names.EXPERIMENTAL_NAMES:
        older = f"tf.config.experimental.{names.EXPERIMENTAL_NAMES[name]}"
        raise Raises(AttributeError, f"tf.config has {name} only from 2.1. Write {older}.")


def _worked_out(function: Any, name: str, arguments: list[Any], named: dict[str, Any]) -> Any:
    unseen = CannotFollow(f"tfdash does not know what {name[:80] or 'this call'} does")
    if not function:
        raise unseen
    known(*arguments, *named.values())
    try:
        return function(*arguments, **named)
    except (TypeError, ValueError, ArithmeticError):
        raise unseen from None
