"""Triton's kernels for Blackwell, and those with tensor descriptors.

Run with a folder, it writes NAME.TARGET.ptx and NAME.TARGET.json there, with no GPU. The second
holds the constants, and what a launcher reads from Triton's metadata. Two more arguments, a count
and a seed, add so many products with random types, tiles and options.
"""

import json
import random
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton.experimental.gluon.language.nvidia import blackwell


@triton.jit
def matmul(
    a,
    b,
    c,
    m,
    n,
    k,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    A_BY_ROWS: tl.constexpr,
    B_BY_ROWS: tl.constexpr,
):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    sums = tl.zeros((BM, BN), c.dtype.element_ty)
    for first in range(0, k, BK):
        across, down = first + tl.arange(0, BK)[None, :], first + tl.arange(0, BK)[:, None]
        left = tl.load(a + (rows * k + across if A_BY_ROWS else rows + across * m), rows < m)
        right = b + (down * n + columns if B_BY_ROWS else down + columns * k)
        sums = tl.dot(left, tl.load(right, columns < n), sums, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * n + columns, sums, (rows < m) & (columns < n))


@triton.jit
def persistent(
    a,
    b,
    c,
    m,
    n,
    k,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    SPECIALISES: tl.constexpr,
):
    """It takes descriptors, and b is given by its columns."""
    across = tl.cdiv(n, BN)
    tiles = tl.cdiv(m, BM) * across
    for tile in tl.range(
        tl.program_id(0), tiles, tl.num_programs(0), flatten=True, warp_specialize=SPECIALISES
    ):
        row, column = tile // across * BM, tile % across * BN
        sums = tl.zeros((BM, BN), tl.float32)
        for first in range(0, k, BK):
            sums = tl.dot(a.load([row, first]), b.load([column, first]).T, sums)
        c.store([row, column], sums)


@triton.jit
def describing(
    a,
    b,
    c,
    m,
    n,
    k,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    SPECIALISES: tl.constexpr,
):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [BM, BK])
    right = tl.make_tensor_descriptor(b, [n, k], [k, 1], [BN, BK])
    result = tl.make_tensor_descriptor(c, [m, n], [n, 1], [BM, BN])
    persistent(left, right, result, m, n, k, BM, BN, BK, SPECIALISES)


@triton.jit
def scaled(
    a,
    b,
    c,
    m,
    n,
    k,
    a_scales,
    b_scales,
    A: tl.constexpr,
    B: tl.constexpr,
    GROUP: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    """b is given by its columns."""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    IN_A: tl.constexpr = 2 if A == "e2m1" else 1
    IN_B: tl.constexpr = 2 if B == "e2m1" else 1
    sums = tl.zeros((BM, BN), tl.float32)
    for first in range(0, k, BK):
        left = tl.load(a + rows * (k // IN_A) + first // IN_A + tl.arange(0, BK // IN_A)[None, :])
        down = first // IN_B + tl.arange(0, BK // IN_B)[:, None]
        right = tl.load(b + columns[None, :] * (k // IN_B) + down)
        groups = first // GROUP + tl.arange(0, BK // GROUP)[None, :]
        of_left = tl.load(a_scales + rows * (k // GROUP) + groups)
        of_right = tl.load(b_scales + columns[:, None] * (k // GROUP) + groups)
        sums = tl.dot_scaled(left, of_left, A, right, of_right, B, sums)
    tl.store(c + rows * n + columns[None, :], sums)


@triton.jit
def tiled_scales(scales, tile, first, LINES: tl.constexpr, GROUPS: tl.constexpr):
    """They lie in tiles of 128 lines and 4 groups, as tensor memory takes them."""
    tiles = scales.load([0, tile * (LINES // 128), first // 4, 0, 0])
    tiles = tiles.reshape(LINES // 128, GROUPS // 4, 32, 4, 4)
    return tiles.trans(0, 3, 2, 1, 4).reshape(LINES, GROUPS)


@triton.jit
def scaled_by_maps(
    a,
    b,
    c,
    m,
    n,
    k,
    a_scales,
    b_scales,
    A: tl.constexpr,
    B: tl.constexpr,
    GROUP: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    down, across = tl.program_id(0), tl.program_id(1)
    sums = tl.zeros((BM, BN), tl.float32)
    for first in range(0, k, BK):
        left = a.load([down * BM, first // (2 if A == "e2m1" else 1)])
        right = b.load([across * BN, first // (2 if B == "e2m1" else 1)])
        of_left = tiled_scales(a_scales, down, first // GROUP, BM, BK // GROUP)
        of_right = tiled_scales(b_scales, across, first // GROUP, BN, BK // GROUP)
        sums = tl.dot_scaled(left, of_left, A, right.T, of_right, B, sums)
    c.store([down * BM, across * BN], sums)


@triton.jit
def attention(q, k, v, out, n, scale, BM: tl.constexpr, SPECIALISES: tl.constexpr):
    keys = tl.make_tensor_descriptor(k, [n, 64], [64, 1], [64, 64])
    values = tl.make_tensor_descriptor(v, [n, 64], [64, 1], [64, 64])
    own = (tl.program_id(0) * BM + tl.arange(0, BM))[:, None] * 64 + tl.arange(0, 64)[None, :]
    queries = tl.load(q + own)
    top = tl.full((BM,), -float("inf"), tl.float32)
    total, sums = tl.zeros((BM,), tl.float32), tl.zeros((BM, 64), tl.float32)
    for first in tl.range(0, n, 64, warp_specialize=SPECIALISES):
        scores = tl.dot(queries, keys.load([first, 0]).T) * scale
        new_top = tl.maximum(top, tl.max(scores, 1))
        powers, shrink = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        total, top = total * shrink + tl.sum(powers, 1), new_top
        sums = tl.dot(powers.to(tl.float16), values.load([first, 0]), sums * shrink[:, None])
    tl.store(out + own, sums / total[:, None])


@triton.jit
def row_maxima(x, out):
    i = tl.arange(0, 4)
    tl.store(out + i, tl.max(tl.load(x + i[:, None] * 32 + tl.arange(0, 32)[None, :]), 1))


@triton.jit
def adding_boxes(source, target, layer, row, column):
    target.atomic_add([0, 0, 0], source.load([layer, row, column]))


@triton.jit
def moving_rows(source, target, rows):
    i = tl.arange(0, 32)
    target.scatter(source.gather(tl.load(rows + i), 16), 31 - i, 0)


@gluon.jit
def places(layout: gl.constexpr, COLUMNS: gl.constexpr):
    rows = gl.arange(0, 128, gl.SliceLayout(1, layout))[:, None]
    return rows * COLUMNS + gl.arange(0, COLUMNS, gl.SliceLayout(0, layout))[None, :]


@gluon.jit
def through_memory(x, out, INTO: gl.constexpr, OUT_OF: gl.constexpr):
    """A row has 64 bytes, and each element a cell of its own."""
    kind: gl.constexpr = x.dtype.element_ty
    COLUMNS: gl.constexpr = 512 // kind.primitive_bitwidth
    layout: gl.constexpr = blackwell.TensorMemoryLayout((128, COLUMNS), col_stride=COLUMNS // 16)
    cells = blackwell.allocate_tensor_memory(kind, [128, COLUMNS], layout)
    leaving: gl.constexpr = cells.get_reg_layout(instr_variant=OUT_OF)
    if INTO == "shared":
        swizzled: gl.constexpr = gl.NVMMASharedLayout(64, 32, rank=2)
        values = gl.load(x + places(leaving, COLUMNS))
        shared = gl.allocate_shared_memory(kind, [128, COLUMNS], swizzled, values)
        barrier = gl.allocate_shared_memory(gl.int64, [1], blackwell.mbarrier.MBarrierLayout())
        blackwell.mbarrier.init(barrier, count=1)
        blackwell.fence_async_shared()
        blackwell.tcgen05_copy(shared, cells)
        blackwell.tcgen05_commit(barrier)
        blackwell.mbarrier.wait(barrier, 0)
    else:
        cells.store(gl.load(x + places(cells.get_reg_layout(instr_variant=INTO), COLUMNS)))
    gl.store(out + places(leaving, COLUMNS), cells.load(leaving))


MOST_SHARED = 227 * 1024
STORED = {
    "f16": "fp16",
    "bf16": "bf16",
    "tf32": "fp32",
    "f32": "fp32",
    "e4m3": "fp8e4nv",
    "e5m2": "fp8e5",
    "e2m1": "u8",
    "e8m0": "u8",
    "s8": "i8",
    "s32": "i32",
}


def product(kernel, formats, tile, orders="rc", **constants):
    """The formats are those of a, b, the sums and any scales. a and b lie by rows or by columns."""
    (bm, bn, bk), formats = tile, formats.split()
    constants |= {"BM": bm, "BN": bn, "BK": bk}
    in_a, in_b = (2 if name == "e2m1" else 1 for name in formats[:2])
    boxes = [[bm, bk // in_a], [bn, bk // in_b], [bm, bn]]
    if kernel is matmul:
        constants |= {"A_BY_ROWS": orders[0] == "r", "B_BY_ROWS": orders[1] == "r"}
    elif len(formats) == 3:
        constants.setdefault("SPECIALISES", False)
    else:
        group = 16 if formats[3] == "e4m3" else 32
        constants |= {"A": formats[0], "B": formats[1], "GROUP": group}
        boxes += [[1, lines // 128, bk // group // 4, 2, 256] for lines in (bm, bn)]
    types = [
        f"tensordesc<{STORED[name]}[{','.join(map(str, box))}]>"
        if kernel in (persistent, scaled_by_maps)
        else f"*{STORED[name]}"
        for name, box in zip(formats + formats[3:], boxes, strict=True)
    ]
    facts = {"formats": formats, "orders": orders, "persists": kernel in (persistent, describing)}
    return kernel, " ".join([*types[:3], "i32 i32 i32", *types[3:]]), constants, facts


def attending(rows, specialises):
    constants = {"BM": rows, "SPECIALISES": specialises}
    return attention, "*fp16 *fp16 *fp16 *fp32 i32 fp32", constants, {}


def passing(into, out_of, kind="fp32"):
    return through_memory, f"*{kind} *{kind}", {"INTO": into, "OUT_OF": out_of}, {}


BOXES = "tensordesc<fp32[2,8,16]> tensordesc<fp32[2,8,16]> i32 i32 i32"
ROWS = "tensordesc<fp32[1,32]> tensordesc<fp32[1,32]> *i32"
BUILDS = {
    "f16": (product(matmul, "f16 f16 f32", (128, 64, 64), "rr"), [100, 120]),
    "f16_sums": (product(matmul, "f16 f16 f16", (64, 64, 32)), [100]),
    "bf16": (product(matmul, "bf16 bf16 f32", (64, 16, 16), "cc"), [100]),
    "tf32": (product(matmul, "tf32 tf32 f32", (128, 32, 32), "rr"), [100]),
    "fp8": (product(matmul, "e4m3 e5m2 f32", (128, 64, 64), "rr"), [100, 120]),
    "s8": (product(matmul, "s8 s8 s32", (128, 32, 64)), [100]),
    "from_host": (product(persistent, "f16 f16 f32", (128, 64, 64)), [90, 100, 120]),
    "specialised": (product(persistent, "f16 f16 f32", (128, 64, 64), SPECIALISES=True), [100]),
    "on_device": (product(describing, "bf16 bf16 f32", (64, 64, 32)), [90, 100]),
    "mxfp8": (product(scaled, "e4m3 e5m2 f32 e8m0", (128, 64, 128)), [100, 120]),
    "mxfp4": (product(scaled, "e2m1 e2m1 f32 e8m0", (128, 64, 128)), [100, 120]),
    "mixed": (product(scaled_by_maps, "e4m3 e2m1 f32 e8m0", (128, 128, 128)), [100]),
    "nvfp4": (product(scaled_by_maps, "e2m1 e2m1 f32 e4m3", (128, 128, 128)), [100, 120]),
    "attention": (attending(64, specialises=False), [90, 100, 120]),
    "attention_specialised": (attending(128, specialises=True), [100, 103]),
    "row_maxima": ((row_maxima, "*fp32 *fp32", {}, {}), [100]),
    "adding_boxes": ((adding_boxes, BOXES, {}, {}), [90]),
    "moving_rows": ((moving_rows, ROWS, {}, {}), [100]),
    "shape_16x64b": (passing("32x32b", "16x64b"), [100]),
    "shape_16x128b": (passing("16x128b", "32x32b"), [100]),
    "shape_16x256b": (passing("32x32b", "16x256b"), [100]),
    "shape_16x256b_halves": (passing("16x256b", "32x32b", "fp16"), [100]),
    "shape_128x256b": (passing("shared", "32x32b"), [100]),
}


def random_product(choose):
    kernel = choose([matmul, matmul, persistent, describing, scaled, scaled_by_maps])
    tile = [choose([64, 128, 256]), choose([16, 32, 64, 128, 256]), choose([32, 64, 128])]
    if kernel in (scaled, scaled_by_maps):
        formats = choose(["e4m3 e4m3", "e5m2 e2m1", "e2m1 e4m3", "e2m1 e2m1"]) + " f32 e8m0"
        tile = [128, choose([128, 256]), choose([128, 256])]
        return product(kernel, choose([formats] * 4 + ["e2m1 e2m1 f32 e4m3"]), tile)
    formats = choose(["f16 f16 f32", "bf16 bf16 f32", "tf32 tf32 f32", "e4m3 e4m3 f32"])
    if kernel is matmul:
        formats = choose([formats] * 4 + ["f16 f16 f16", "s8 s8 s32"])
        return product(kernel, formats, tile, choose("rc") + choose("rc"))
    return product(kernel, formats, tile, SPECIALISES=choose([False, True]))


def build(stem, recipe, target, **options):
    kernel, types, constants, facts = recipe
    types = types.split()
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
    # As a launch on aligned tensors and round sizes would, which opens up the wide copies.
    aligned = [place for place, kind in enumerate(types) if kind[0] in "*i"]
    attributes = {(place,): [["tt.divisibility", 16]] for place in aligned}
    kind = GluonASTSource if kernel.is_gluon() else ASTSource
    source = kind(kernel, signature, constants, attributes)
    options["enable_fp_fusion"] = True
    compiled = triton.compile(source, GPUTarget("cuda", target, 32), options)
    if compiled.metadata.shared > MOST_SHARED:
        raise triton.OutOfResources(compiled.metadata.shared, MOST_SHARED, "shared memory")
    wanted = ("num_warps", "shared", "global_scratch_size", "tensordesc_meta")
    launch = {name: getattr(compiled.metadata, name) for name in wanted}
    Path(f"{stem}.sm_{target}a.ptx").write_text(compiled.asm["ptx"])
    Path(f"{stem}.sm_{target}a.json").write_text(json.dumps(launch | constants | facts))


def main(folder, count=0, seed=0):
    for name, (recipe, targets) in BUILDS.items():
        for target in targets:
            build(Path(folder, name), recipe, target)
    choose = random.Random(int(seed)).choice
    for index in range(int(count)):
        recipe, target = random_product(choose), choose([90, 100, 100, 100, 103, 120])
        options = {"num_warps": choose([4, 8]), "num_stages": choose([1, 2, 3, 4])}
        try:
            build(Path(folder, f"random{index}"), recipe, target, **options)
        except (RuntimeError, triton.TritonError):
            print(f"No card would run random{index}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
