"""Fixed-width vectors for Numba.

They are LLVM's generic vectors, so one source becomes AVX-512, AVX2, NEON or scalar code,
whichever the machine has. Only `look_up` names instructions.
`+ - * ^ & >>` work lane by lane, and a scalar on the right is repeated.
`>>` brings in zeros, whatever the lanes' type.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_BIT, _I32, _I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
_FLOAT_FLAGS = ("reassoc", "contract")

# By what it needs of the target: the instruction and its lanes. LLVM has no generic one.
_LOOK_UPS = {
    "+avx512bw": ("llvm.x86.avx512.pshuf.b.512", 64),
    "+avx2": ("llvm.x86.avx2.pshuf.b", 32),
    "+ssse3": ("llvm.x86.ssse3.pshuf.b.128", 16),
    **dict.fromkeys(("aarch64", "arm64"), ("llvm.aarch64.neon.tbl1.v16i8", 16)),
}


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(name=f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a code generator. `result` maps argument types to the result's."""

    def define(generate: Callable[..., Any]) -> Any:
        def codegen(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            arguments = cgutils.unpack_tuple(builder, packed[0])
            typed = signature.return_type(*signature.args[0])
            return generate(context, builder, typed, *arguments)

        def typer(_: Any, *arguments: Any) -> Any:
            return result(*arguments)(types.StarArgTuple(arguments)), codegen

        typer.__name__, typer.__doc__ = generate.__name__, generate.__doc__
        return intrinsic(prefer_literal=True)(typer)

    return define


def _element_address(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, array).data
    return builder.gep(data, [context.cast(builder, index, signature.args[1], types.intp)])


def _recut(vector: Vector, dtype: Any) -> Any:
    lanes = vector.lanes * vector.dtype.bitwidth // dtype.bitwidth
    return Vector(dtype, lanes) if lanes > 1 else dtype


def _shuffle(builder: Any, vector: Any, lanes: Sequence[int], following: Any = None) -> Any:
    order = ir.VectorType(_I32, len(lanes))(list(lanes))
    return builder.shuffle_vector(vector, following or vector, order)


def _repeat(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _I32(0))
    return _shuffle(builder, first, [0] * lanes)


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    return _repeat(builder, context.cast(builder, value, given, wanted.dtype), wanted.lanes)


def _call(builder: Any, name: str, result: Any, *arguments: Any, **flags: Any) -> Any:
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, prototype, name)
    return builder.call(function, arguments, **flags)


@_instruction(lambda array, index, lanes: Vector(array.dtype, lanes.literal_value))
def load(context: Any, builder: Any, signature: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array[index : index + lanes]`."""
    address = _element_address(context, builder, signature, array, index)
    vector = context.get_value_type(signature.return_type)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


@_instruction(lambda array, index: array.dtype)
def at(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the test for a negative index."""
    return builder.load(_element_address(context, builder, signature, array, index))


@_instruction(lambda array, index: types.int64)
def eight_bytes(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    """The bytes from `array[index]` on, as one integer."""
    address = _element_address(context, builder, signature, array, index)
    return builder.load(builder.bitcast(address, _I64.as_pointer()), align=1)


@_instruction(lambda array, index, vector: types.none)
def store(context: Any, builder: Any, signature: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the lanes to `array[index:]`."""
    address = _element_address(context, builder, signature, array, index)
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)
    return context.get_dummy_value()


@_instruction(lambda array, index: types.none)
def prefetch(context: Any, builder: Any, signature: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache. An index past the end is harmless."""
    address = _element_address(context, builder, signature, array, index)
    address = builder.bitcast(address, cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))
    return context.get_dummy_value()


@_instruction(lambda dtype, lanes: Vector(dtype.dtype, lanes.literal_value))
def zeros(context: Any, builder: Any, signature: Any, dtype: Any, lanes: Any) -> Any:
    return context.get_value_type(signature.return_type)(None)


@_instruction(lambda vector, dtype: Vector(dtype.dtype, vector.lanes))
def convert(context: Any, builder: Any, signature: Any, vector: Any, dtype: Any) -> Any:
    """Change the lanes' type: integer to float, float to integer, or to a narrower integer."""
    source, target = signature.args[0].dtype, signature.return_type.dtype
    if isinstance(target, types.Float):
        instruction = builder.sitofp if source.signed else builder.uitofp
    else:
        instruction = builder.fptosi if isinstance(source, types.Float) else builder.trunc
    return instruction(vector, context.get_value_type(signature.return_type))


@_instruction(lambda vector, low, high: vector)
def clip(context: Any, builder: Any, signature: Any, vector: Any, low: Any, high: Any) -> Any:
    for comparison, limit, given in zip("<>", (low, high), signature.args[1:], strict=True):
        limit = _as_vector(context, builder, limit, given, signature.return_type)
        vector = builder.select(builder.fcmp_ordered(comparison, vector, limit), limit, vector)
    return vector


@_instruction(lambda vector, dtype: _recut(vector, dtype.dtype))
def recast(context: Any, builder: Any, signature: Any, vector: Any, dtype: Any) -> Any:
    """The same bits, as lanes of another type."""
    return builder.bitcast(vector, context.get_value_type(signature.return_type))


@_instruction(lambda left, right, first: left)
def every_second(context: Any, builder: Any, signature: Any, left: Any, right: Any, _: Any) -> Any:
    """Every second lane from `first` on, of the left and the right in turn."""
    lanes, first = left.type.count, signature.args[2].literal_value
    order = [side + lane for lane in range(first, lanes, 2) for side in (0, lanes)]
    return _shuffle(builder, left, order, right)


@_instruction(lambda left, right: Vector(left.dtype, 2 * left.lanes))
def weave(context: Any, builder: Any, signature: Any, left: Any, right: Any) -> Any:
    """All the lanes of the left and the right in turn."""
    lanes = left.type.count
    return _shuffle(builder, left, [side + i for i in range(lanes) for side in (0, lanes)], right)


@_instruction(lambda left, right: Vector(left.dtype, 2 * left.lanes))
def join(context: Any, builder: Any, signature: Any, left: Any, right: Any) -> Any:
    return _joined(builder, [left, right])


@_instruction(lambda narrow, wide: Vector(types.int32, narrow.lanes // 2))
def pair_products(context: Any, builder: Any, signature: Any, narrow: Any, wide: Any) -> Any:
    """Lanes of 8 bits times lanes of 16, both signed, with each two products added."""
    lanes = narrow.type.count
    products = builder.mul(*(builder.sext(v, ir.VectorType(_I32, lanes)) for v in (narrow, wide)))
    return builder.add(*(_shuffle(builder, products, range(first, lanes, 2)) for first in (0, 1)))


@_instruction(lambda vector: Vector(vector.dtype, vector.lanes // 2))
def fold(context: Any, builder: Any, signature: Any, vector: Any) -> Any:
    """The sum of the two halves of integer lanes."""
    return builder.add(*_pieces(builder, vector, vector.type.count // 2))


@_instruction(lambda tables, nibbles: tables)
def look_up(context: Any, builder: Any, signature: Any, tables: Any, nibbles: Any) -> Any:
    """Each 16 byte lanes are a table, and the same lanes of `nibbles` say which entries to take."""
    triple, _, features = context.codegen().magic_tuple()
    target = [*triple.split("-"), *features.split(",")]
    name, lanes = next((way for needs, way in _LOOK_UPS.items() if needs in target), ("", 16))
    found = [
        _call(builder, name, table.type, table, own) if name else _gather(builder, table, own)
        for table, own in zip(*(_pieces(builder, v, lanes) for v in (tables, nibbles)), strict=True)
    ]
    return _joined(builder, found)


def _joined(builder: Any, pieces: list[Any]) -> Any:
    while len(pieces) > 1:
        pairs = batched(pieces, 2, strict=True)
        pieces = [_shuffle(builder, a, range(2 * a.type.count), b) for a, b in pairs]
    return pieces[0]


def _pieces(builder: Any, vector: Any, lanes: int) -> list[Any]:
    starts = range(0, vector.type.count, lanes)
    return [_shuffle(builder, vector, range(start, start + lanes)) for start in starts]


def _gather(builder: Any, table: Any, places: Any) -> Any:
    found = table.type(None)
    for lane in map(_I32, range(table.type.count)):
        entry = builder.extract_element(table, builder.extract_element(places, lane))
        found = builder.insert_element(found, entry, lane)
    return found


@_instruction(lambda word: types.int64)
def count_bits(context: Any, builder: Any, signature: Any, word: Any) -> Any:
    return builder.ctpop(builder.zext(word, _I64))


@_instruction(lambda word: types.int64)
def lowest_bit(context: Any, builder: Any, signature: Any, word: Any) -> Any:
    """The position of the lowest set bit."""
    return builder.cttz(builder.zext(word, _I64), _BIT(0))


@_instruction(lambda vector: types.float32)
def total(context: Any, builder: Any, signature: Any, vector: Any) -> Any:
    """The sum of float32 lanes."""
    name, single = f"llvm.vector.reduce.fadd.v{vector.type.count}f32", ir.FloatType()
    return _call(builder, name, single, single(-0.0), vector, fastmath=_FLOAT_FLAGS)


def _to_word(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _I64)


@_instruction(lambda vector, limit: types.int64)
def at_least(context: Any, builder: Any, signature: Any, vector: Any, limit: Any) -> Any:
    """A word whose bit i says whether float lane i reaches the limit."""
    limit = _as_vector(context, builder, limit, signature.args[1], signature.args[0])
    return _to_word(builder, builder.fcmp_ordered(">=", vector, limit))


@_instruction(lambda vector, limit: types.int64)
def below(context: Any, builder: Any, signature: Any, vector: Any, limit: Any) -> Any:
    """A word whose bit i says whether integer lane i, read as unsigned, is under the limit."""
    limit = _as_vector(context, builder, limit, signature.args[1], signature.args[0])
    return _to_word(builder, builder.icmp_unsigned("<", vector, limit))


@_instruction(lambda vector, bit: types.int64)
def bit_plane(context: Any, builder: Any, signature: Any, vector: Any, bit: Any) -> Any:
    """A word that holds the given bit of each integer lane."""
    bit = _as_vector(context, builder, bit, signature.args[1], signature.args[0])
    lanes = ir.VectorType(_BIT, vector.type.count)
    return _to_word(builder, builder.trunc(builder.lshr(vector, bit), lanes))


@_instruction(lambda vector: vector)
def where_zero(context: Any, builder: Any, signature: Any, vector: Any) -> Any:
    """-1 in each integer lane that is zero, and 0 in the others."""
    return builder.sext(builder.icmp_signed("==", vector, vector.type(None)), vector.type)


@_instruction(lambda vector, word: vector)
def append_plane(context: Any, builder: Any, signature: Any, vector: Any, word: Any) -> Any:
    """Shift each of 64 integer lanes left, and put bit i of the word into lane i."""
    bits = builder.sext(builder.bitcast(word, ir.VectorType(_BIT, 64)), vector.type)
    return builder.sub(builder.add(vector, vector), bits)


@_instruction(lambda vector: vector)
def hadamard(context: Any, builder: Any, signature: Any, vector: Any) -> Any:
    """The Walsh-Hadamard transform of float lanes, not normalised."""
    lanes = range(vector.type.count)
    for stride in (1 << stage for stage in range(len(lanes).bit_length() - 1)):
        partner = _shuffle(builder, vector, [lane ^ stride for lane in lanes])
        signs = vector.type([-1.0 if lane & stride else 1.0 for lane in lanes])
        vector = builder.fadd(partner, builder.fmul(vector, signs))
    return vector


@_instruction(lambda address, length, dtype: types.Array(dtype.dtype, 1, "C"))
def array_at(
    context: Any, builder: Any, signature: Any, address: Any, length: Any, dtype: Any
) -> Any:
    """The array at an integer address. It owns nothing, so it has no reference count."""
    array = context.make_array(signature.return_type)(context, builder)
    element = context.get_data_type(signature.return_type.dtype)
    data, size = builder.inttoptr(address, element.as_pointer()), context.get_abi_sizeof(element)
    context.populate_array(
        array, data=data, shape=[length], strides=[_I64(size)], itemsize=_I64(size), meminfo=None
    )
    return array._getvalue()


def _define_operator(function: Any, on_integers: str, on_floats: str = "") -> None:
    def typer(left: Any, right: Any) -> Any:
        fits = isinstance(left, Vector) and (right == left or isinstance(right, types.Number))
        return left if fits else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, given = signature.args
        left, right = arguments[0], _as_vector(context, builder, arguments[1], given, vector)
        if isinstance(vector.dtype, types.Float):
            return getattr(builder, on_floats)(left, right, flags=_FLOAT_FLAGS)
        return getattr(builder, on_integers)(left, right)

    type_callable(function)(lambda context: typer)
    lower_builtin(function, Vector, Vector)(lower)
    lower_builtin(function, Vector, types.Number)(lower)


_define_operator(operator.add, "add", "fadd")
_define_operator(operator.iadd, "add", "fadd")
_define_operator(operator.sub, "sub", "fsub")
_define_operator(operator.mul, "mul", "fmul")
_define_operator(operator.xor, "xor")
_define_operator(operator.and_, "and_")
_define_operator(operator.rshift, "lshr")
