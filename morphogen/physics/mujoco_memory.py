"""Reaching MuJoCo's C library and its data from compiled code, which cannot use the Python bindings.

Addresses and offsets are found when the module loads and passed as data, so that cached code
stays right when MuJoCo is upgraded.
"""

import ctypes
import math
from functools import cache
from pathlib import Path
from typing import Any

import mujoco
from llvmlite import ir
from mujoco.introspect import ast_nodes
from mujoco.introspect.structs import STRUCTS
from numba import types
from numba.extending import intrinsic

_C_TYPES = {
    "int": ctypes.c_int,
    "mjtNum": ctypes.c_double,
    "mjtBool": ctypes.c_bool,
    "mjtSize": ctypes.c_int64,
    "size_t": ctypes.c_size_t,
    "uint64_t": ctypes.c_uint64,
    "uintptr_t": ctypes.c_void_p,
}
_LIBRARY_NAMES = ("libmujoco.*", "mujoco.dll")


@cache
def struct(name: str) -> Any:
    """The layout of a C struct, from the description that MuJoCo ships."""
    fields = [(field.name, _c_type(field.type)) for field in STRUCTS[name].fields]
    return type(name, (ctypes.Structure,), {"_fields_": fields})


def _c_type(node: Any) -> Any:
    if isinstance(node, ast_nodes.PointerType):
        return ctypes.c_void_p
    if isinstance(node, ast_nodes.ArrayType):
        return _c_type(node.inner_type) * math.prod(node.extents)
    return _C_TYPES.get(node.name) or struct(node.name)


@cache
def _library() -> ctypes.CDLL:
    folder = Path(mujoco.__file__).parent
    return ctypes.CDLL(str(next(path for pattern in _LIBRARY_NAMES for path in folder.glob(pattern))))


@cache
def function_address(name: str) -> int:
    return int(ctypes.cast(getattr(_library(), name), ctypes.c_void_p).value or 0)


def stop_profiling() -> None:
    """With each new `MjData`, the bindings make the engine time every stage of a step, which slows it."""
    if mujoco.get_mjcb_time() is None:
        ctypes.c_void_p.in_dll(_library(), "mjcb_time").value = None


def _pointer_to(item: Any) -> Any:
    """A function for compiled code: from an address to something that can be indexed."""
    pointer = types.CPointer(item)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return intrinsic(lambda _, address: (pointer(types.int64), generate))


floats_at, ints_at, addresses_at = (_pointer_to(item) for item in (types.float64, types.int32, types.int64))


def _caller(result: Any, *parameters: Any) -> Any:
    """A function for compiled code that calls the C function at an address, with a tuple of arguments."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        returned = ir.VoidType() if result is types.void else context.get_value_type(result)
        kind = ir.FunctionType(returned, [context.get_value_type(each) for each in parameters])
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        value = builder.call(function, [builder.extract_value(arguments[1], n) for n in range(len(parameters))])
        return context.get_dummy_value() if result is types.void else value

    return intrinsic(lambda _, address, values: (result(types.int64, types.Tuple(parameters)), generate))


_ADDRESS = types.int64
call_step = _caller(types.void, _ADDRESS, _ADDRESS)
call_distance = _caller(types.float64, _ADDRESS, _ADDRESS, types.int32, types.int32, types.float64, _ADDRESS)
