"""A digest of a value, which is the same in two runs if the value is."""

import hashlib
import io
import pickle
import re
import sys
import types
from functools import cache
from typing import Any

PICTURES = {"matplotlib", "seaborn", "plotly", "IPython"}
NOISE = 1e-10  # What is left of a sum that should be 0.
MOST_BYTES = 2**22
CODE = (type, types.ModuleType, types.BuiltinFunctionType)


def is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_pandas(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "pandas", "Series")


def stand_in(*parts: Any) -> tuple[Any, ...]:
    """What is pickled in place of a value. It is never unpickled."""
    return (tuple, (parts,))


def rounded(array: Any) -> Any:
    """Drops the last digits of floats, which vary with the number of threads and the layout in memory."""
    if array.dtype.kind != "f":
        return array
    numpy = sys.modules["numpy"]
    with numpy.errstate(all="ignore"):
        short = numpy.array(array, "float32")
        short[abs(short) < NOISE] = 0
    return short


def array_parts(array: Any) -> Any:
    if array.dtype.names:  # The bytes between the fields of a record are left over from other use.
        return [array[name] for name in array.dtype.names]
    if array.dtype.kind == "O":
        return array.tolist()
    return array.shape, hashlib.blake2b(rounded(array).tobytes()).digest()


@cache
def documented_in(text: str) -> set[str]:
    return set(re.findall(r"^\s*(\w+) ?:", text, re.MULTILINE))


def is_attached(model: Any, name: str) -> bool:
    """Whether the lesson has put the attribute there, as a log of scores. scikit-learn documents its own."""
    kind = type(model)
    is_public = kind.__module__.startswith("sklearn.") and not name.startswith("_")
    return is_public and not any(name in documented_in(one.__doc__ or "") for one in kind.__mro__)


def fitted_parts(model: Any) -> Any:
    """A model's settings and fitted arrays, without timings, ids and search trees, which vary."""
    parts = {}
    for name, value in vars(model).items():
        if is_attached(model, name):
            continue
        if name == "cv_results_":
            value = {key: column for key, column in value.items() if not key.endswith("_time")}
        if not name.endswith(("_time_", "_id")) and type(value).__name__ not in ("KDTree", "BallTree"):
            parts[name] = value
    return parts


class Capped(io.BytesIO):
    """Stops at a size limit, as a structure with shared parts grows without end when written by value."""

    def write(self, content: Any) -> int:
        if self.tell() > MOST_BYTES:
            raise ValueError("too large")
        return super().write(content)


class Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.functions: set[Any] = set()

    def function_parts(self, function: Any) -> Any:
        """A function's defaults and closure. A model may be a function that keeps what it learned there."""
        if function in self.functions or function.__module__ != "__main__":
            return None
        self.functions.add(function)
        return function.__defaults__, [cell.cell_contents for cell in function.__closure__ or ()]

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if value is tuple:
            return NotImplemented
        if isinstance(value, CODE):
            return stand_in(value.__name__)
        if isinstance(value, types.FunctionType):
            return stand_in(value.__name__, self.function_parts(value))
        if kind.__module__.partition(".")[0] in PICTURES:
            return stand_in(kind.__name__)
        if is_a(value, "numpy", "ndarray") or is_a(value, "numpy", "floating"):
            return stand_in(array_parts(sys.modules["numpy"].asarray(value)))
        if is_pandas(value):
            columns = value.items() if value.ndim == 2 else [(value.name, value)]
            return stand_in(value.index.to_numpy(), [(name, one.to_numpy()) for name, one in columns])
        if is_a(value, "sklearn.base", "BaseEstimator"):
            return stand_in(kind.__name__, fitted_parts(value))
        return NotImplemented


def pickled(value: Any) -> bytes:
    """Raises if the value cannot be pickled, as a generator or an open file cannot."""
    try:
        pickler = Pickler(file := Capped())
        pickler.fast = True  # Otherwise the bytes also tell which equal parts are one object.
        pickler.dump(value)
    except (ValueError, RecursionError):  # It holds itself, or is too large.
        Pickler(whole := io.BytesIO()).dump(value)
        return whole.getvalue()
    return file.getvalue()


def fingerprint(value: Any) -> str:
    return hashlib.blake2b(pickled(value), digest_size=8).hexdigest()
