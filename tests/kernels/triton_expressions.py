"""Prints, as JSON, the PTX of a kernel for each expression in a and b that it is given."""

import importlib.util
import json
import sys
import tempfile
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

KERNEL = """
@triton.jit
def k{index}(pa, pb, py):
    a, b = tl.load(pa), tl.load(pb)
    tl.store(py, {text})
"""


def main():
    texts = sys.argv[1:]
    kernels = "".join(KERNEL.format(index=index, text=text) for index, text in enumerate(texts))
    with tempfile.TemporaryDirectory() as folder:
        # Triton reads a kernel's source from its file.
        path = Path(folder, "kernels.py")
        path.write_text(f"import triton\nimport triton.language as tl\n{kernels}")
        spec = importlib.util.spec_from_file_location("kernels", path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        signature = dict.fromkeys(["pa", "pb", "py"], "*fp32")
        sources = [ASTSource(getattr(module, f"k{i}"), signature) for i in range(len(texts))]
        target, options = GPUTarget("cuda", 90, 32), {"enable_fp_fusion": True}
        print(json.dumps([triton.compile(it, target, options).asm["ptx"] for it in sources]))


main()
