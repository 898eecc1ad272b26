"""Sums over a few neighbouring entries as single SIMD instructions, for use inside kernels.

numba unrolls such short loops without vectorising them. Arrays are indexed as if flat, and the
number of entries is the length of the tuple `width`, which is known when a kernel is compiled.
After a change here, delete the cached kernels in `__pycache__`.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from nxtrade.kit import jit

kernel = jit(_nrt=False)  # for a function that creates no array, and so need not count references
_instruction: Any = intrinsic  # its first parameter is numba's, which mypy cannot know


@_instruction
def add_scaled(_: Any, sums: Any, at: Any, table: Any, start: Any, factor: Any, width: Any) -> Any:
    """sums[at + i] += table[start + i] * factor"""
    return _adder(sums, table, width, lambda builder, row, factor: builder.mul(row, factor))


@_instruction
def add_common(_: Any, sums: Any, at: Any, table: Any, start: Any, bits: Any, width: Any) -> Any:
    """sums[at + i] += count_bits(table[start + i] & bits)"""

    def common(builder: Any, row: Any, bits: Any) -> Any:
        kind, name = ir.FunctionType(row.type, [row.type]), f"llvm.ctpop.v{len(width)}i64"
        count_bits = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(count_bits, [builder.and_(row, bits)])

    return _adder(sums, table, width, common)


def _adder(sums: Any, table: Any, width: Any, term: Any) -> Any:
    wide = ir.VectorType(ir.IntType(64), len(width))
    narrow = ir.VectorType(ir.IntType(table.dtype.bitwidth), len(width))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = builder.bitcast(_address(context, builder, sums, *args[:2]), wide.as_pointer())
        source = builder.bitcast(_address(context, builder, table, *args[2:4]), narrow.as_pointer())
        row = builder.zext(builder.load(source, align=table.dtype.bitwidth // 8), wide)
        scalar = builder.insert_element(wide(None), args[4], cgutils.int32_t(0))
        everywhere = ir.VectorType(cgutils.int32_t, len(width))(None)
        added = term(builder, row, builder.shuffle_vector(scalar, scalar, everywhere))
        builder.store(builder.add(builder.load(target, align=8), added), target, align=8)

    return numba.void(sums, numba.int64, table, numba.int64, numba.int64, width), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])
