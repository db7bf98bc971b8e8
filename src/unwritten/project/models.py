"""Trained models as plain data, so that opening someone's project runs none of their code."""

from typing import Any, TypeVar, get_origin

import msgspec
import numpy as np

from unwritten.errors import InputError
from unwritten.project.store import Project

PRONUNCIATIONS = "pronunciations"
"""The name under which `pronounce` keeps its dictionary."""

T = TypeVar("T")


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    return value.item()


def _array(kind: type, value: Any) -> object:
    if (get_origin(kind) or kind) is not np.ndarray:
        raise NotImplementedError
    dtype, shape, data = value
    return np.frombuffer(data, dtype).reshape(shape).copy()


def model_bytes(model: object) -> bytes:
    """`model` is made of dataclasses, named tuples, arrays and plain values."""
    return msgspec.msgpack.encode(model, enc_hook=_plain)


def read_model(data: bytes, kind: type[T]) -> T:
    """Raises `msgspec.DecodeError` if `data` is something else."""
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_array)


def save_model(project: Project, name: str, model: object) -> None:
    project.save_model(name, model_bytes(model))


def load_model(project: Project, name: str, kind: type[T]) -> T:
    """`name` is that of the command which trains the model."""
    if (data := project.model(name)) is None:
        raise InputError(
            f"{project.folder} holds no model from {name}. "
            f"Train one with: unwritten {name} CORPUS -o {project.folder}"
        )
    return read_model(data, kind)
