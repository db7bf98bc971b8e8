"""A named method's settings: chosen from the command line's options, and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import inf
from typing import Any, ClassVar, TypeVar

from unwritten.errors import InputError


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@dataclass(frozen=True)
class Settings:
    """Each field is a positive number, unless it is listed below."""

    name: ClassVar[str]
    choices: ClassVar[Mapping[str, tuple[object, ...]]] = {}
    chances: ClassVar[tuple[str, ...]] = ()
    """Below 1."""
    shares: ClassVar[tuple[str, ...]] = ()
    """Up to 1."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in self.choices:
                valid = value in self.choices[name]
                wanted = " or ".join(map(str, self.choices[name]))
            elif name in self.shares:
                valid, wanted = 0 < value <= 1, "a number above 0 and up to 1"
            else:
                limit = 1 if name in self.chances else inf
                valid = value is None or 0 < value < limit
                wanted = "a number above 0" + (" and below 1" if limit == 1 else "")
            if not valid:
                raise InputError(f"{_option(name)} is {value}. Give {wanted}.")


S = TypeVar("S", bound=Settings)


def choose(methods: Mapping[str, type[S]], method: str | S, **settings: Any) -> S:
    """A setting of None is the method's default. One that is another method's is refused."""
    if not isinstance(method, str):
        return method
    if method not in methods:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(methods)}.")
    given = {name: value for name, value in settings.items() if value is not None}
    if foreign := sorted(given.keys() - {field.name for field in fields(methods[method])}):
        raise InputError(f"{_option(foreign[0])} is not a setting of --method {method}.")
    return methods[method](**given)
