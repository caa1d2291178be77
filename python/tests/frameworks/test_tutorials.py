"""Kernels of the kinds in Triton's tutorials, launched as their users launch them."""

from pathlib import Path

import numpy as np
import pytest
import torch
import triton
import triton.language as tl

import gpufloat as gf
from gpufloat import assert_bits_equal

CHIPS = ["A100", "H100", "B200", "MI300X"]
CAPTURE = np.load(Path(__file__).parents[3] / "tests/captures/sm90/torch-mm.npz")


@pytest.fixture(params=CHIPS)
def chip(request):
    torch.manual_seed(0)
    with gf.triton.on(request.param):
        yield request.param


def normal(*shape, dtype=torch.float32):
    return torch.randn(shape, device="cuda").to(dtype)


def assert_near(actual, exact, tolerance):
    """For sums whose order is the compiler's to choose, so that no bits are known beforehand."""
    assert (actual.double() - exact).abs().max() <= tolerance * exact.abs().max()


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_vector_add(chip, dtype):
    x, y = normal(2, 3001, dtype=dtype)
    out = torch.empty_like(x)
    assert x.is_cuda
    add[lambda meta: (triton.cdiv(3001, meta["BLOCK"]),)](x, y, out, 3001, BLOCK=1024)
    assert_bits_equal(out, x + y)


@triton.jit
def softmax(x, out, rows, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=2):
        values = tl.load(x + row * n + i, i < n, -float("inf"))
        powers = tl.exp(values - tl.max(values, 0))
        tl.store(out + row * n + i, powers / tl.sum(powers, 0), i < n)


def test_softmax(chip):
    x = normal(23, 781)
    out = torch.empty_like(x)
    compiled = softmax.warmup(x, out, 23, 781, BLOCK=1024, num_warps=8, grid=(1,))
    compiled._init_handles()
    card = triton.runtime.driver.active.utils.get_device_properties(0)
    assert card["max_num_regs"] // (compiled.n_regs * card["warpSize"] * 8) > 0
    compiled[(5, 1, 1)](x, out, 23, 781, 1024)
    assert_near(out, x.double().softmax(1), 1e-6)
    if chip != "MI300X":
        # Whatever the order of a row's sum, one sum near the true one must give all its bits.
        powers = gf.Instruction("tl.exp(x)", chip)(x - x.amax(1, keepdim=True))
        nearest = powers.double().sum(1).float().view(torch.int32)
        sums = (nearest + torch.arange(-4, 5, dtype=torch.int32)[:, None]).view(torch.float32)
        quotients = gf.Instruction("div.full.f32", chip)(powers, sums[..., None])
        assert (quotients == out).all(2).any(0).all()


@triton.autotune(
    [
        triton.Config({"ROWS": 64, "COLUMNS": 64, "DEPTH": 32}, num_stages=3),
        triton.Config({"ROWS": 32, "COLUMNS": 32, "DEPTH": 32}, num_warps=2),
    ],
    key=["M", "N", "K"],
)
@triton.jit
def matmul(a, b, out, M, N, K, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    across = tl.cdiv(N, COLUMNS)
    rows = tl.program_id(0) // across * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(0) % across * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for first in range(0, K, DEPTH):
        k = first + tl.arange(0, DEPTH)
        left = tl.load(a + rows % M * K + k[None, :], k[None, :] < K, 0.0)
        right = tl.load(b + columns % N * K + k[:, None], k[:, None] < K, 0.0)
        total = tl.dot(left, right, total)
    tl.store(out + rows * N + columns, total, (rows < M) & (columns < N))


def product(a, weights, dtype):
    (M, K), N = a.shape, len(weights)
    out = a.new_empty(M, N, dtype=dtype)
    matmul[lambda meta: (triton.cdiv(M, meta["ROWS"]) * triton.cdiv(N, meta["COLUMNS"]),)](
        a, weights, out, M, N, K
    )
    return out


def by_the_matrix_unit(a, weights, chip):
    return gf.matmul(a, weights.T, chip=chip)


def test_matmul(chip):
    a, weights = normal(70, 80, dtype=torch.float16), normal(100, 80, dtype=torch.float16)
    assert_bits_equal(product(a, weights, torch.float32), by_the_matrix_unit(a, weights, chip))


@pytest.mark.parametrize(
    ("case", "dtype", "result"),
    [
        ("bf16", torch.bfloat16, torch.bfloat16),
        ("f16", torch.float16, torch.float16),
        ("e4m3_fast", torch.float8_e4m3fn, torch.float32),
    ],
)
def test_matmul_gives_the_bits_of_an_h200(case, dtype, result):
    a, weights = (torch.from_numpy(CAPTURE[f"{case}_{side}"]).view(dtype) for side in "ab")
    with gf.triton.on("H200"):
        assert_bits_equal(product(a, weights, result), CAPTURE[f"{case}_d"])


@triton.jit
def persistent_matmul(a, b, out, M, N, K, TILE: tl.constexpr, PROGRAMS: tl.constexpr):
    across = tl.cdiv(N, TILE)
    for tile in tl.range(tl.program_id(0), tl.cdiv(M, TILE) * across, PROGRAMS, flatten=True):
        rows = tile // across * TILE + tl.arange(0, TILE)[:, None]
        columns = tile % across * TILE + tl.arange(0, TILE)[None, :]
        total = tl.zeros((TILE, TILE), tl.float32)
        for step in range(tl.cdiv(K, 32)):
            k = step * 32 + tl.arange(0, 32)
            left = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
            right = tl.load(b + columns * K + k[:, None], (columns < N) & (k[:, None] < K), 0.0)
            total = tl.dot(left, right, total)
        tl.store(out + rows * N + columns, total, (rows < M) & (columns < N))


def test_persistent_matmul(chip):
    a, weights = normal(160, 96, dtype=torch.bfloat16), normal(144, 96, dtype=torch.bfloat16)
    out = torch.empty(160, 144, device="cuda")
    programs = torch.cuda.get_device_properties("cuda").multi_processor_count // 64 + 1
    persistent_matmul[(programs,)](a, weights, out, 160, 144, 96, TILE=64, PROGRAMS=programs)
    assert_bits_equal(out, by_the_matrix_unit(a, weights, chip))


@triton.jit
def dropout(x, out, n, p, seed, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    kept = tl.load(x + i, i < n) / (1 - p)
    tl.store(out + i, tl.where(tl.rand(seed, i) > p, kept, 0.0), i < n)


def philox(seed, count):
    """The first word of Philox 4x32-10, by Salmon and others, for each counter from zero."""
    words, keys = [np.arange(count, dtype="u8"), *np.zeros((3, count), "u8")], [seed, 0]
    for _ in range(10):
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [second >> 32 ^ words[1] ^ keys[0], second, first >> 32 ^ words[3] ^ keys[1], first]
        words, keys = [word % 2**32 for word in words], [keys[0] + 0x9E3779B9, keys[1] + 0xBB67AE85]
    return words[0].astype("u4").view("i4")


def test_dropout(chip):
    x, out = normal(2, 2000)
    dropout[(2,)](x, out, 2000, 0.5, 123, BLOCK=1024)
    words = philox(123, 2000)
    is_kept = torch.from_numpy(np.where(words < 0, ~words, words) > 2**30)
    assert_bits_equal(out, torch.where(is_kept, 2 * x, 0.0))


@triton.jit
def normalise(x, weight, bias, out, means, scales, n, epsilon, BLOCK: tl.constexpr):
    row, i = tl.program_id(0), tl.arange(0, BLOCK)
    values = tl.load(x + row * n + i, i < n, 0.0).to(tl.float32)
    mean = tl.sum(values, 0) / n
    centred = tl.where(i < n, values - mean, 0.0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 0) / n + epsilon)
    tl.store(means + row, mean)
    tl.store(scales + row, scale)
    result = centred * scale * tl.load(weight + i, i < n) + tl.load(bias + i, i < n)
    tl.store(out + row * n + i, result, i < n)


@triton.jit
def normalise_backward(
    x, weight, means, scales, dy, dx, parts, locks, n, GROUPS: tl.constexpr, BLOCK: tl.constexpr
):
    """Rows add their shares of the weight's and the bias's gradients in groups, under a lock."""
    row, i = tl.program_id(0), tl.arange(0, BLOCK)
    scale, slope = tl.load(scales + row), tl.load(dy + row * n + i, i < n, 0.0)
    unit = tl.where(i < n, (tl.load(x + row * n + i, i < n) - tl.load(means + row)) * scale, 0.0)
    weighted = tl.load(weight + i, i < n, 0.0) * slope
    along = unit * (tl.sum(unit * weighted, 0) / n) + tl.sum(weighted, 0) / n
    tl.store(dx + row * n + i, (weighted - along) * scale, i < n)
    lock, own = locks + row % GROUPS, parts + row % GROUPS * 2 * n + i
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(own, tl.load(own, i < n) + slope * unit, i < n)
    tl.store(own + n, tl.load(own + n, i < n) + slope, i < n)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


class LayerNorm(torch.autograd.Function):
    @staticmethod
    def forward(context, x, weight, bias):
        out, (means, scales) = torch.empty_like(x), x.new_empty(2, len(x))
        normalise[(len(x),)](x, weight, bias, out, means, scales, x.shape[1], 1e-5, BLOCK=512)
        context.save_for_backward(x, weight, means, scales)
        return out

    @staticmethod
    def backward(context, dy):
        rows, n = dy.shape
        dx, parts = torch.empty_like(dy), dy.new_zeros(4, 2, n)
        locks = torch.zeros(4, dtype=torch.int32, device=dy.device)
        saved = context.saved_tensors
        normalise_backward[(rows,)](*saved, dy, dx, parts, locks, n, GROUPS=4, BLOCK=512)
        return dx, *parts.sum(0)


def test_layernorm_forward_and_backward(chip):
    ours = [x.requires_grad_() for x in (normal(37, 300), normal(300), normal(300))]
    exact = [x.detach().double().requires_grad_() for x in ours]
    dy = normal(37, 300)
    y, true_y = LayerNorm.apply(*ours), torch.layer_norm(exact[0], (300,), *exact[1:])
    y.backward(dy)
    true_y.backward(dy.double())
    assert_near(y, true_y, 1e-6)
    for x, true_x in zip(ours, exact, strict=True):
        assert_near(x.grad, true_x.grad, 1e-6)


@triton.jit
def attention(q, k, v, out, scale, n, WIDTH: tl.constexpr, TILE: tl.constexpr):
    """Causal, with a running maximum and sum."""
    rows, d = tl.program_id(0) * TILE + tl.arange(0, TILE), tl.arange(0, WIDTH)
    head = tl.program_id(1) * n * WIDTH
    queries = tl.load(q + head + rows[:, None] * WIDTH + d[None, :])
    top, mass = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        columns = first + tl.arange(0, TILE)
        keys = tl.load(k + head + columns[None, :] * WIDTH + d[:, None])
        scores = tl.dot(queries, keys) * (scale * 1.4426950408889634)
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        powers, decay = tl.exp2(scores - new_top[:, None]), tl.exp2(top - new_top)
        values = tl.load(v + head + columns[:, None] * WIDTH + d[None, :])
        total = tl.dot(powers.to(values.dtype), values, total * decay[:, None])
        top, mass = new_top, mass * decay + tl.sum(powers, 1)
    tl.store(out + head + rows[:, None] * WIDTH + d[None, :], total / mass[:, None])


def test_attention(chip):
    q, k, v, out = normal(4, 2, 192, 64, dtype=torch.float16)
    attention[(3, 2)](q, k, v, out, 0.125, 192, WIDTH=64, TILE=64)
    exact = torch.nn.functional.scaled_dot_product_attention(
        q.double(), k.double(), v.double(), is_causal=True
    )
    assert_near(out, exact, 1e-3)
    # The first query sees one key alone.
    assert_bits_equal(out[:, 0], v[:, 0])


@triton.jit
def scaled_matmul(a, a_scales, b, b_scales, out, K, FORMAT: tl.constexpr, PACKED: tl.constexpr):
    """One tile of 128 by 128. Both factors lie along K, with `PACKED` elements in a byte."""
    lines, k, blocks = tl.arange(0, 128), tl.arange(0, 128 // PACKED), tl.arange(0, 4)
    total = tl.zeros((128, 128), tl.float32)
    for first in range(0, K, 128):
        left = tl.load(a + (lines[:, None] * K + first) // PACKED + k[None, :])
        right = tl.load(b + (lines[None, :] * K + first) // PACKED + k[:, None])
        scales = (lines[:, None] * K + first) // 32 + blocks[None, :]
        left_scales, right_scales = tl.load(a_scales + scales), tl.load(b_scales + scales)
        total = tl.dot_scaled(left, left_scales, FORMAT, right, right_scales, FORMAT, total)
    tl.store(out + lines[:, None] * 128 + lines[None, :], total)


@pytest.mark.parametrize(("element", "packed"), [("e5m2", 1), ("e2m1", 2)])
def test_block_scaled_matmul(chip, element, packed):
    """Triton may shuffle K as it widens the factors. These are so short that sums are exact."""
    x = torch.randint(-4, 5, (2, 128, 256)) * 2.0 ** torch.randint(
        3, (2, 128, 8)
    ).repeat_interleave(32, 2)
    a, b = (gf.quantize_mx(side, element) for side in x)
    arguments = []
    for side in a, b:
        elements = torch.from_numpy(gf.pack_fp4(side.elements)) if packed == 2 else side.elements
        arguments += [elements.view(torch.uint8), side.scales.view(torch.uint8)]
    out = torch.empty(128, 128, device="cuda")
    scaled_matmul[(1,)](*arguments, out, 256, element, packed, num_warps=8)
    assert_bits_equal(out + 0, x[0] @ x[1].T + 0)
