"""A component's options: the fields of its dataclass."""

import ast
import dataclasses
import numbers
import types
import typing
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import ShapekitError

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CHECKED = {int: numbers.Integral, float: numbers.Real, bool: bool, type(None): type(None)}


def name_of(component: Any) -> str:
    return getattr(component, "name", None) or getattr(component, "__name__", repr(component))


def option_names(component: Any) -> list[str]:
    fields = dataclasses.fields(component) if dataclasses.is_dataclass(component) else ()
    return [field.name for field in fields if field.init]


def option_defaults(component: type) -> dict[str, Any]:
    return {name: getattr(component, name, None) for name in option_names(component)}


def check_options(component: Any, options: dict[str, Any], others: Iterable[type] = ()) -> None:
    """Refuse unknown options, and numbers or switches of the wrong type."""
    names = option_names(component)
    for option, value in options.items():
        if option not in names:
            remedy = f"its options are {', '.join(names)}" if names else "it has none"
            if owners := [name_of(other) for other in others if option in option_names(other)]:
                remedy += f"; {option!r} goes with {' or '.join(owners)}"
            raise ShapekitError(f"{name_of(component)} has no option {option!r}; {remedy}")
        kinds = _allowed_types(component, option)
        if set(kinds) <= set(_CHECKED) and not isinstance(value, tuple(map(_CHECKED.get, kinds))):  # type: ignore[arg-type]
            wanted = " or ".join(kind.__name__ for kind in kinds)
            raise ShapekitError(f"{name_of(component)}.{option} takes {wanted}, not {value!r}")


def parse_option(component: type, option: str, text: str) -> Any:
    """The value that `text` means for this option."""
    kinds = _allowed_types(component, option)
    value: Any = text
    if type(None) in kinds and text.lower() == "none":
        value = None
    elif bool in kinds:
        value = (_WORDS | {"1": True, "0": False}).get(text.lower(), text)
    elif str not in kinds and Path in kinds:
        value = Path(text)
    elif sequence := next(filter(None, map(_sequence_type, kinds)), None):
        value = sequence(_literal(item.strip()) for item in text.strip("()[]").split(",") if item)
    elif str not in kinds:
        value = _literal(text)
    check_options(component, {option: value})
    return value


def require_at_least(component: Any, **lowest: float) -> None:
    """For `__post_init__`: refuse options below these values."""
    for option, least in lowest.items():
        if not (value := getattr(component, option)) >= least:
            raise ShapekitError(
                f"{name_of(component)}.{option} must be {least} or more, not {value}"
            )


def _literal(text: str) -> Any:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    return text


def _sequence_type(kind: Any) -> Any:
    origin = typing.get_origin(kind) or kind
    return origin if origin in (tuple, list) else None


def _allowed_types(component: Any, option: str) -> tuple[Any, ...]:
    hint = Any
    with suppress(NameError):  # annotated with a name that is imported only for type checkers
        owner = component if isinstance(component, type) else type(component)
        hint = typing.get_type_hints(owner).get(option, Any)
    is_union = typing.get_origin(hint) in (types.UnionType, typing.Union)
    return typing.get_args(hint) if is_union else (hint,)
