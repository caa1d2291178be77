"""Captures what `validate` cannot ask a card about, through the driver alone.

Each thread reads 16 words and writes 8. FOLDER/FORM.tsv has a line for each thread, with both.
With `--print SM`, it only prints the modules for that compute capability, as JSON.
"""

import ctypes
import json
import random
import subprocess
import sys
from array import array
from pathlib import Path

INPUTS, OUTPUTS, THREADS = 16, 8, 1024
MODULE = """.version {version}
.target sm_{sm}
.address_size 64
.visible .entry form(.param .u64 inputs, .param .u64 outputs)
{{
.reg .b32 i<16>, o<8>, lane; .reg .b64 d<3>, from, to;
.shared .align 4 .b32 cells[32];
mov.u32 lane, %tid.x; mov.u32 o0, %ctaid.x; mad.lo.u32 o0, o0, 32, lane;
ld.param.u64 from, [inputs]; mad.wide.u32 from, o0, 64, from;
ld.param.u64 to, [outputs]; mad.wide.u32 to, o0, 32, to;
{loads}
mov.b64 d0, {{i0, i1}}; mov.b64 d1, {{i2, i3}};
{body}
{stores}
ret;
}}
"""
# Zero, the least subnormal, the least normal, one, the largest, infinity and two NaNs.
CORNERS = {
    "f32": [0, 1, 0x800000, 0x3F800000, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00005],
    "f16": [0, 1, 0x400, 0x3C00, 0x7BFF, 0x7C00, 0x7C01, 0x7E05, 0x7FF7],
    "bf16": [0, 1, 0x80, 0x3F80, 0x7F7F, 0x7F80, 0x7F81, 0x7FC5, 0x7FF7],
    "f64": [0, 0, 1, 0x100000, 0x3FF00000, 0x7FEFFFFF, 0x7FF00000, 0x7FF80000],
}


def registers(letter, first, count):
    return "{" + ", ".join(f"{letter}{first + place}" for place in range(count)) + "}"


def forms():
    """Each one's name, the oldest chip that has it, the format of its words, and its code."""
    for kind, sm in ("f16", 70), ("bf16", 90):
        for name in f"fma.rn.oob.{kind}x2", f"fma.rn.oob.relu.{kind}x2":
            yield name, 90, kind, f"{name} o0, i0, i1, i2;"
        name, around = (
            f"atom.global.add.noftz.{kind}x2",
            "st.global.b32 [to], i0; {} ld.volatile.global.b32 o0, [to];",
        )
        yield name, sm, kind, around.format(f"{name} o1, [to], i1;")
    cell = "mov.u32 o7, cells; mad.lo.u32 o7, lane, 4, o7; st.shared.b32 [o7], i0;"
    name = "atom.shared.add.f32"
    yield name, 50, "f32", f"{cell} {name} o1, [o7], i1; ld.volatile.shared.b32 o0, [o7];"
    name, wide = "atom.global.add.f64", "ld.volatile.global.b64 d2, [to]; mov.b64 {o0, o1}, d2;"
    yield name, 60, "f64", f"st.global.b64 [to], d0; {name} d2, [to], d1; {wide}"
    # The sums start from zero.
    name, sums = "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", registers("o", 0, 8)
    yield name, 70, "f16", f"{name} {sums}, {registers('i', 0, 8)}, {registers('i', 8, 8)}, {sums};"
    sums, factors = registers("o", 0, 4), f"{registers('i', 0, 4)}, {registers('i', 4, 4)}"
    for kind in "f16", "bf16":
        name = f"mma.sp.sync.aligned.m16n8k32.row.col.f32.{kind}.{kind}.f32"
        yield name, 80, kind, f"mov.b32 o7, 0xed9c84e4; {name} {sums}, {factors}, {sums}, o7, 0;"


def modules(sm):
    loads = [f"ld.global.b32 i{n}, [from+{4 * n}];" for n in range(INPUTS)]
    loads += [f"mov.b32 o{n}, 0;" for n in range(OUTPUTS)]
    stores = "\n".join(f"st.global.b32 [to+{4 * n}], o{n};" for n in range(OUTPUTS))
    for name, oldest, kind, body in forms():
        if oldest <= sm:
            version = "8.1" if oldest == 90 else "7.1"
            text = MODULE.format(
                version=version, sm=oldest, loads="\n".join(loads), body=body, stores=stores
            )
            yield name, kind, text


def words(name, kind):
    """Corners are rare in a product, where one NaN would hide all else."""
    draw, bits = random.Random(name), 16 if kind.endswith("16") else 32

    def value():
        sign = draw.getrandbits(1) << bits - 1
        if draw.random() < (0.002 if "mma" in name else 0.7):
            return draw.choice(CORNERS[kind]) | sign
        return (
            CORNERS[kind][3 + (kind == "f64")] + draw.getrandbits(bits - 5) - (1 << bits - 6) | sign
        )

    values = array(
        "H" if bits == 16 else "I", (value() for _ in range(THREADS * INPUTS * 32 // bits))
    )
    return array("I", values.tobytes())


class Card:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        device = self.make(ctypes.c_int, "cuDeviceGet", 0)
        major, minor = (
            self.make(ctypes.c_int, "cuDeviceGetAttribute", it, device) for it in (75, 76)
        )
        self.sm = 10 * major.value + minor.value
        self.call("cuCtxSetCurrent", self.make(ctypes.c_void_p, "cuDevicePrimaryCtxRetain", device))

    def call(self, name, *arguments):
        if status := getattr(self.library, name)(*arguments):
            raise OSError(f"{name} gives {status}")

    def make(self, kind, name, *arguments):
        made = kind()
        self.call(name, ctypes.byref(made), *arguments)
        return made

    def run(self, text, inputs):
        module = self.make(ctypes.c_void_p, "cuModuleLoadDataEx", text.encode(), 0, None, None)
        function = self.make(ctypes.c_void_p, "cuModuleGetFunction", module, b"form")
        sizes = [ctypes.c_size_t(4 * THREADS * count) for count in (INPUTS, OUTPUTS)]
        memory = [self.make(ctypes.c_uint64, "cuMemAlloc_v2", size) for size in sizes]
        self.call("cuMemcpyHtoD_v2", memory[0], inputs.tobytes(), sizes[0])
        parameters = (ctypes.c_void_p * 2)(*map(ctypes.addressof, memory))
        self.call(
            "cuLaunchKernel", function, THREADS // 32, 1, 1, 32, 1, 1, 0, None, parameters, None
        )
        outputs = ctypes.create_string_buffer(sizes[1].value)
        self.call("cuMemcpyDtoH_v2", outputs, memory[1], sizes[1])
        return array("I", outputs.raw)


def capture(folder, name):
    card = Card()
    kind, text = next(rest for own, *rest in modules(card.sm) if own == name)
    inputs = words(name, kind)
    outputs = card.run(text, inputs)
    lines = [f"# {line}" for line in text.splitlines()]
    for thread in range(THREADS):
        cells = inputs[thread * INPUTS :][:INPUTS], outputs[thread * OUTPUTS :][:OUTPUTS]
        lines.append("\t".join(" ".join(f"{word:08x}" for word in cell) for cell in cells))
    (folder / f"{name}.tsv").write_text("\n".join(lines) + "\n")


def capture_all(folder):
    """Each in a process of its own, since one fault of the card's spoils every later call."""
    folder.mkdir(exist_ok=True)
    names = [name for name, *_ in modules(Card().sm) if not (folder / f"{name}.tsv").exists()]
    command = sys.executable, __file__, folder
    if failed := [name for name in names if subprocess.call([*command, name])]:
        sys.exit(f"{len(failed)} of {len(names)} failed: {' '.join(failed)}")


if sys.argv[1] == "--print":
    print(json.dumps({name: text for name, _, text in modules(int(sys.argv[2]))}))
elif sys.argv[2:]:
    capture(Path(sys.argv[1]), sys.argv[2])
else:
    capture_all(Path(sys.argv[1]))
