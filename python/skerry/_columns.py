"""Columns of ids and of weights from any array, series or list, by way of Arrow."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ._ranks import Ranks

NAMES = pa.large_string()


def column_named(frame: Any, name: Any) -> Any:
    if isinstance(frame, pa.Table | pa.RecordBatch):
        names = frame.column_names
    elif hasattr(frame, "columns"):
        names = list(frame.columns)
    else:
        raise TypeError(f"a frame of pandas, Polars or Arrow is needed, not {type(frame).__name__}")
    if name not in names:
        raise KeyError(f"there is no column {name!r} among {names}")
    if names.count(name) > 1:
        raise ValueError(f"there are several columns {name!r}")
    return frame[name]


def _chunked(given: Any) -> Any:
    try:
        is_stream = hasattr(given, "__arrow_c_stream__")
        return pa.chunked_array(given if is_stream else [pa.array(given, from_pandas=True)])
    except OverflowError:  # Arrow takes Python's integers to be signed.
        numbers = [None if item is None else operator.index(item) for item in given]
        return pa.chunked_array([numbers], pa.uint64())


def _in_arrow(what: str, given: Any) -> Any:
    if isinstance(given, str | bytes) or getattr(given, "ndim", 1) != 1:
        raise ValueError(f"the {what} must be an array of one dimension")
    if isinstance(given, np.ndarray):
        # Arrow would end NumPy's strings at their first NUL.
        given = given.astype(object if given.dtype.kind in "TU" else given.dtype.newbyteorder("="),
                             copy=False)
    try:
        column = _chunked(list(given) if isinstance(given, Iterator) else given)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise TypeError(f"the {what} are not of one type that Skerry takes: {error}") from None
    if pa.types.is_dictionary(column.type):
        kind = column.type.value_type
        kind = NAMES if pa.types.is_string_view(kind) else kind
        column = pa.chunked_array(
            [chunk.dictionary.cast(kind).take(chunk.indices) for chunk in column.chunks], kind)
    return column


def _require_present(column: Any, fault: str) -> None:
    if column.null_count or pa.types.is_floating(column.type):
        row = pc.index(column.is_null(nan_is_null=True), True).as_py()
        if row >= 0:
            raise ValueError(f"{fault}, in row {row}")


def id_column(what: str, given: Any) -> Any:
    """Of names or of int64; of uint64 only if some id needs that; of nulls if it is empty."""
    column = _in_arrow(what, given)
    _require_present(column, f"the {what} have a null id")
    kind = column.type
    if len(column) == 0:
        return pa.chunked_array([], pa.null())
    if kind in (pa.string(), pa.string_view(), NAMES):
        return column.cast(NAMES)
    if kind == pa.uint64() and pc.max(column).as_py() >= 2**63:
        return column
    if pa.types.is_integer(kind) or (
            pa.types.is_floating(kind) and pc.all(pc.equal(pc.floor(column), column)).as_py()):
        return column.cast(pa.int64())
    raise TypeError(f"ids are integers or strings, but the {what} are of the type {kind}")


def of_one_type(ranks: Ranks, columns: list[Any]) -> list[Any]:
    """Collective. The same columns of ids, in the one type that suits those of all ranks."""
    kinds = set().union(*ranks.allgather({column.type for column in columns})) - {pa.null()}
    if NAMES in kinds and len(kinds) > 1:
        raise TypeError("some ids are strings and others are integers")
    kind = pa.uint64() if pa.uint64() in kinds else NAMES if NAMES in kinds else pa.int64()
    with ranks.together():
        return [column.cast(kind) for column in columns]


def weight_column(given: Any) -> NDArray[Any]:
    column = _in_arrow("weights", given)
    _require_present(column, "the weights have a NaN or a null")
    kind = column.type
    if pa.types.is_decimal(kind) or (len(column) == 0 and not pa.types.is_integer(kind)):
        column = column.cast(pa.float64())
    elif not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_()):
        raise TypeError(f"weights are numbers, but these are of the type {kind}")
    return np.asarray(column.to_numpy())
