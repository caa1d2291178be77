"""Nothing can be timed here, so a kernel's configuration is stated instead of tuned."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import triton

from .._hooks import hook
from .._native import Error

Choices: TypeAlias = Mapping[str, int | triton.Config]

# Triton's own autotuner passes over a configuration that meets one of these.
_MISFITS = (
    hook("triton.runtime.errors:OutOfResources"),
    hook("triton.runtime.errors:PTXASError"),
    hook("triton.compiler.errors:CompileTimeAssertionFailure"),
)


class Tuning:
    """Takes the place of `Autotuner.run`."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.unused = set(choices)
        self.current: triton.Config | None = None
        """That of the launch that is under way, if its kernel has an autotuner."""

    def run(self, tuner: Any, *args: Any, **kwargs: Any) -> Any:
        tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
        try:
            *earlier, last = self._candidates(tuner, kwargs)
            for config in earlier:
                try:
                    return self._launch(tuner, config, args, kwargs)
                except _MISFITS:
                    continue
            return self._launch(tuner, last, args, kwargs)
        finally:
            tuner.nargs = self.current = None

    def _candidates(self, tuner: Any, kwargs: dict[str, Any]) -> Sequence[triton.Config]:
        name, configs = tuner.base_fn.__name__, tuner.configs
        self.unused.discard(name)
        choice = self._choices.get(name)
        if choice is None:
            return list(tuner.prune_configs(kwargs) if len(configs) > 1 else configs)
        if isinstance(choice, triton.Config):
            return [choice]
        if choice not in range(-len(configs), len(configs)):
            raise Error(f"{name} has {len(configs)} configurations, so none is at {choice!r}")
        return [configs[choice]]

    def _launch(self, tuner: Any, config: triton.Config, args: Any, kwargs: Any) -> Any:
        tuner.best_config = self.current = config
        if config.pre_hook is not None:
            config.pre_hook(tuner.nargs | kwargs | config.all_kwargs())
        return tuner.fn.run(*args, **kwargs, **config.all_kwargs())
