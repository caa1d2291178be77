"""A driver for Triton whose card is gpufloat's machine."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeAlias

import numpy as np
import torch
import triton

from .._card import Card, standing_in
from .._hooks import hook, replaced
from .._kernel import Kernel
from .._ledger import Ledger, Operation, weakest
from .._native import Error
from .._reports import Report
from .._source import Options
from ._arguments import flattened, offset_of
from ._autotune import Choices, Tuning

Element: TypeAlias = tuple[str, int | Sequence[int]]

_MOST_THREADS = 1024
# Programs divide by it to size a grid. The real count is not read from the machine code.
_REGISTERS = 32


@contextmanager
def on(
    chip: str,
    *,
    configs: Choices | None = None,
    births: bool = False,
    why: Element | None = None,
    against: str | None = None,
) -> Iterator[Ledger]:
    """Within it, `kernel[grid](...)` on CPU tensors is compiled for the chip and gives its bits.

    An autotuned kernel takes the first of its configurations that fits the chip, unless `configs`
    gives its name a `triton.Config` or a place in its list. With `births`, the report of each
    launch names the lines where a NaN, an infinity or a flush was born. With
    `why=("out", (2, 3))`, it shows what made that element of the kernel's parameter `out`. With
    `against`, each launch is first compared with that chip's, on copies of its tensors.
    """
    card = Card.of(chip)
    driver = Driver(
        card, Ledger(card.target), configs=configs, births=births, why=why, against=against
    )
    with standing_in(card), driver.active():
        yield driver.ledger
    if unused := driver.tuning.unused:
        warnings.warn(f"no autotuned kernel named {min(unused)} was launched", stacklevel=3)
    if why and not any(report.data["history"] for report in driver.ledger.launches):
        warnings.warn(f"no kernel with a parameter named {why[0]} was launched", stacklevel=3)


class Driver:
    """It answers what Triton, and the programs that use it, ask of a driver and of its `utils`."""

    def __init__(
        self,
        card: Card,
        ledger: Ledger,
        *,
        strict: bool = False,
        configs: Choices | None = None,
        births: bool = False,
        why: Element | None = None,
        against: str | None = None,
    ) -> None:
        self.card, self.ledger, self.utils = card, ledger, self
        self.tuning, self._strict, self._births = Tuning(configs or {}), strict, births
        self._why = why
        self._other = None if against is None else Driver(Card.of(against), ledger)

    @contextmanager
    def active(self) -> Iterator[None]:
        if hook("triton.knobs:runtime.interpret"):
            raise Error("TRITON_INTERPRET is set, so Triton would compute with NumPy: unset it")

        def run(tuner: Any, *args: Any, **kwargs: Any) -> Any:
            return self.tuning.run(tuner, *args, **kwargs)

        with (
            replaced("triton.runtime:driver._active", self),
            replaced("triton.compiler:CompiledKernel._init_handles", _load),
            replaced("triton.runtime:Autotuner.run", run),
        ):
            yield

    def get_current_target(self) -> Any:
        target = hook("triton.backends.compiler:GPUTarget")
        return target(self.card.backend, self.card.architecture, self.card.warp_size)

    def get_current_device(self) -> str:
        """It keys Triton's compiled kernels, so each chip has its own."""
        return self.card.name

    def get_current_stream(self, device: object) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cpu")

    def get_device_properties(self, device: object) -> dict[str, int]:
        return {
            "max_shared_mem": self.card.shared_bytes,
            "multiprocessor_count": self.card.multiprocessors,
            "warpSize": self.card.warp_size,
            "max_num_regs": 65536,
            "max_threads_per_sm": 2048,
        }

    def get_benchmarker(self) -> NoReturn:
        raise Error("gpufloat models a chip's numbers, and not its speed: nothing can be timed")

    get_device_interface = get_benchmarker

    def launch(self, kernel: "_Loaded", grid: tuple[int, int, int], args: Any) -> None:
        metadata = kernel.metadata
        if metadata.target != self.get_current_target():
            own = metadata.target.arch
            raise Error(f"{metadata.name} was compiled for {own}, not for {self.card.target}")
        given = dict(zip(kernel.signature, args, strict=True))
        maps = iter(kernel.tensor_maps)
        named = [
            pair
            for name, kind in kernel.signature.items()
            for pair in flattened(name, kind, given[name], maps)
        ]
        names, why = [name for name, _ in named], None
        if self._why and (name := self._why[0]) in names:
            why = names.index(name), offset_of(name, given.get(name), self._why[1])
        scratch = [
            np.zeros(math.prod(grid) * size, np.uint8) if size else None
            for size in (metadata.global_scratch_size, metadata.profile_scratch_size)
        ]
        launch = grid, kernel.threads, [*(value for _, value in named), *scratch]
        options = {"shared_mem": metadata.shared, "why": why, "threads": torch.get_num_threads()}
        if self._other is not None:
            with self._other.active():
                twin = kernel.twin(self._other.get_current_target())
            if kernel.tensor_maps != twin.tensor_maps:
                raise Error(f"{metadata.name} cannot be compared: the chips' descriptors differ")
            shape = grid, twin.threads, twin.metadata.shared
            self.ledger.comparisons.append(
                kernel.on(self.card).compare(
                    twin.on(self._other.card), *launch, other_launch=shape, **options
                )
            )
        self._record(kernel, kernel.on(self.card)(*launch, births=self._births, **options))

    def _record(self, kernel: "_Loaded", report: Report) -> None:
        metadata, evidence = kernel.metadata, report.data["evidence"]
        how = f"Triton {triton.__version__} with {metadata.num_warps} warps"
        how += "" if metadata.enable_fp_fusion else ", unfused"
        if self.tuning.current is not None:
            settings = (f"{name}={value}" for name, value in self.tuning.current.kwargs.items())
            how += f", stated {' '.join([*settings, f'num_stages={metadata.num_stages}'])}"
        if kernel.is_inductors:
            how += " (for a card, Inductor may fuse and tile otherwise)"
            evidence = weakest([evidence, "inferred"])
        if report.data["depends_on_order"]:
            how += "; its atomics may come in another order"
            evidence = weakest([evidence, "inferred"])
        self.ledger.launches.append(report)
        self.ledger.operations[Operation(metadata.name, evidence, how)] += 1
        if self._strict and evidence == "bounded":
            raise Error(f"{metadata.name} is not modelled: {report.data['basis']}")


class _Loaded:
    """A compiled kernel, which Triton calls as it calls a launcher."""

    def __init__(self, compiled: Any) -> None:
        self.metadata, self.signature = compiled.metadata, compiled.src.signature
        module = getattr(compiled.src, "fn", compiled.src).__module__
        self.is_inductors = module.startswith("torch._inductor")
        self._text = compiled.asm["ptx" if self.metadata.target.backend == "cuda" else "amdgcn"]
        self.threads = self.metadata.num_warps * self.metadata.target.warp_size
        self.tensor_maps = getattr(self.metadata, "tensordesc_meta", None) or []
        self._source = compiled.src
        self._kernels: dict[str, Kernel] = {}

    def twin(self, target: Any) -> "_Loaded":
        """The same source with the same constants, compiled for another chip."""
        shared = "num_warps", "enable_fp_fusion", "debug", "sanitize_overflow"
        options = {name: getattr(self.metadata, name) for name in shared}
        return _Loaded(triton.compile(self._source, target, options))

    def on(self, card: Card) -> Kernel:
        if card.name not in self._kernels:
            # AMD's assembly is final, while ptxas still fuses unless it is told not to.
            fuses = self.metadata.enable_fp_fusion
            options: Options = {"contract": fuses} if card.backend == "cuda" else {}
            self._kernels[card.name] = Kernel(self._text, card.name, **options)
        return self._kernels[card.name]

    def __call__(self, x: int, y: int, z: int, *rest: Any) -> None:
        # The stream, the handle, two kinds of metadata and two hooks come before the arguments.
        if x and y and z:
            _active_driver().launch(self, (x, y, z), rest[6:])


def _active_driver() -> Driver:
    driver = triton.runtime.driver._active
    if not isinstance(driver, Driver):
        raise Error("this kernel was compiled within `on(chip)`, and runs only there")
    return driver


def _load(compiled: Any) -> None:
    """Loads no module, so that Triton has none to unload once this driver is gone."""
    if compiled._run is not None:
        return
    card, metadata = _active_driver().card, compiled.metadata
    for needed, limit, what in (
        (metadata.shared, card.shared_bytes, "shared memory"),
        (metadata.num_warps * card.warp_size, _MOST_THREADS, "threads"),
    ):
        if needed > limit:
            raise triton.OutOfResources(needed, limit, what)
    if metadata.num_ctas != 1:
        raise Error(f"{metadata.name} has num_ctas={metadata.num_ctas}: clusters are not modelled")
    compiled.n_regs, compiled.n_spills, compiled.n_max_threads = _REGISTERS, 0, _MOST_THREADS
    compiled._run = _Loaded(compiled)
