"""Triton's usual kernels. Run with a folder, it writes their assembly there, with no GPU.

That is NAME.TARGET.ptx, or NAME.TARGET.s and NAME.TARGET.hsaco. Each text begins with a comment
that gives the launch: the threads, and the bytes of shared memory.
"""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


@triton.jit
def softmax(x, out, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * n + i, i < n, -float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + tl.program_id(0) * n + i, powers / tl.sum(powers, 0), i < n)


@triton.jit
def layernorm(x, weights, biases, out, n, epsilon, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * n + i, i < n, 0.0)
    centred = tl.where(i < n, row - tl.sum(row, 0) / n, 0.0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 0) / n + epsilon)
    result = centred * scale * tl.load(weights + i, i < n) + tl.load(biases + i, i < n)
    tl.store(out + tl.program_id(0) * n + i, result, i < n)


@triton.jit
def scan(x, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.cumsum(tl.load(x + i), 0))


@triton.jit
def sort(x, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.sort(tl.load(x + i)))


@triton.jit
def atomic_sum(x, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(out, tl.sum(tl.load(x + i), 0))


@triton.jit
def matmul(
    a,
    b,
    out,
    M,
    N,
    K,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
    B_BY_ROWS: tl.constexpr,
    PROMOTE: tl.constexpr,
):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    is_own: tl.constexpr = out.dtype.element_ty.is_int() or out.dtype.element_ty.is_fp64()
    total = tl.zeros((TILE, TILE), out.dtype.element_ty if is_own else tl.float32)
    for start in range(0, K, DEPTH):
        k = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * K + k[None, :], rows < M, 0.0)
        offsets = k[:, None] * N + columns if B_BY_ROWS else k[:, None] + columns * K
        right = tl.load(b + offsets, columns < N, 0.0)
        total = tl.dot(left, right, total, max_num_imprecise_acc=PROMOTE, out_dtype=total.dtype)
    tl.store(out + rows * N + columns, total, (rows < M) & (columns < N))


@triton.jit
def attention(q, k, v, out, length, scale, TILE: tl.constexpr, HEAD: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    d = tl.arange(0, HEAD)
    queries = tl.load(q + rows[:, None] * HEAD + d[None, :])
    top = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, length, TILE):
        places = (start + tl.arange(0, TILE))[:, None] * HEAD + d[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + places))) * scale
        new_top = tl.maximum(top, tl.max(scores, 1))
        powers, decay = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        weight = weight * decay + tl.sum(powers, 1)
        total = tl.dot(powers.to(tl.float16), tl.load(v + places), total * decay[:, None])
        top = new_top
    tl.store(out + rows[:, None] * HEAD + d[None, :], total / weight[:, None])


def product(inputs, output, *, by_rows=False, depth=64, promote=None, tile=64):
    constants = {"TILE": tile, "DEPTH": depth, "B_BY_ROWS": by_rows, "PROMOTE": promote}
    return matmul, f"*{inputs} *{inputs} *{output} i32 i32 i32", constants


KERNELS = {
    "add": (add, "*fp32 *fp32 *fp32 i32", {"BLOCK": 1024}),
    "softmax": (softmax, "*fp32 *fp32 i32", {"BLOCK": 512}),
    "layernorm": (layernorm, "*fp32 *fp32 *fp32 *fp32 i32 fp32", {"BLOCK": 512}),
    "scan": (scan, "*fp32 *fp32", {"BLOCK": 1024}),
    "sort": (sort, "*fp32 *fp32", {"BLOCK": 512}),
    "atomic_sum": (atomic_sum, "*fp32 *fp32", {"BLOCK": 256}),
    "attention": (attention, "*fp16 *fp16 *fp16 *fp32 i32 fp32", {"TILE": 64, "HEAD": 64}),
    "bf16": product("bf16", "bf16"),
    "bf16_f32": product("bf16", "fp32", tile=128),
    "f16": product("fp16", "fp16", depth=32),
    "f16_by_rows": product("fp16", "fp32", by_rows=True, depth=16, tile=128),
    "tf32": product("fp32", "fp32", depth=32),
    "tf32_by_rows": product("fp32", "fp32", depth=32, by_rows=True),
    "e4m3_fast": product("fp8e4nv", "fp32", depth=128),
    "e4m3": product("fp8e4nv", "fp32", depth=128, promote=128),
    "e4m3fnuz": product("fp8e4b8", "fp32"),
    "f64": product("fp64", "fp64", depth=16, tile=32),
    "i8": product("i8", "i32"),
}

TARGETS = {
    "sm_80": GPUTarget("cuda", 80, 32),
    "sm_90": GPUTarget("cuda", 90, 32),
    "gfx942": GPUTarget("hip", "gfx942", 64),
    "gfx1100": GPUTarget("hip", "gfx1100", 32),
    "gfx90a": GPUTarget("hip", "gfx90a", 64),
    "gfx1201": GPUTarget("hip", "gfx1201", 32),
}

# The kernels that only some targets are given.
ONLY = {
    "e4m3_fast": "sm_90",
    "e4m3": "sm_90 gfx1201",
    "e4m3fnuz": "gfx942",
    "f64": "gfx942 gfx90a",
    "i8": "gfx942 gfx1100 gfx90a gfx1201",
    "bf16_f32": "sm_80 sm_90 gfx942 gfx1100",
}

if __name__ == "__main__":
    for name, (function, types, constants) in KERNELS.items():
        kinds = types.split()
        all_kinds = kinds + ["constexpr"] * len(constants)
        signature = dict(zip(function.arg_names, all_kinds, strict=True))
        # As a launch on aligned tensors and round sizes would, which opens up the wide copies.
        aligned = {
            (i,): [["tt.divisibility", 16]] for i, kind in enumerate(kinds) if kind != "fp32"
        }
        for label in ONLY.get(name, " ".join(TARGETS)).split():
            target = TARGETS[label]
            # On AMD, this opens up buffer instructions, which some of the kernels are to use.
            small = [["tt.pointer_range", 32]] * (label[0] == "g" and len(name) % 2)
            hints = {(i,): hint + small * ("*" in kinds[i]) for (i,), hint in aligned.items()}
            source = ASTSource(function, signature, constants, hints)
            kernel = triton.compile(source, target, {"enable_fp_fusion": True})
            launch = f"// {kernel.metadata.num_warps * target.warp_size} {kernel.metadata.shared}\n"
            stem = Path(sys.argv[1], f"{name}.{label}")
            if target.backend == "cuda":
                Path(f"{stem}.ptx").write_text(launch + kernel.asm["ptx"])
            else:
                Path(f"{stem}.s").write_text(launch + kernel.asm["amdgcn"])
                Path(f"{stem}.hsaco").write_bytes(kernel.asm["hsaco"])
