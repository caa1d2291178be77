"""What the release offered is still there. `tests/promises/record` wrote down its outline."""

import dataclasses
import inspect
import runpy
from pathlib import Path

import pytest

import gpufloat as gf

OUTLINE = Path(__file__).parents[2] / "tests/promises/released/package.pyi"
RELEASED = {
    name: value
    for name, value in runpy.run_path(str(OUTLINE), run_name="released").items()
    if getattr(value, "__module__", None) == "released"
}


def check_calls(old, new):
    """Every call of `old` is one of `new`, with the same meaning."""
    old, new = (list(inspect.signature(it).parameters.values()) for it in (old, new))
    for place, parameter in enumerate(old):
        if parameter.kind == parameter.KEYWORD_ONLY:
            (twin,) = (it for it in new if it.name == parameter.name)
        elif parameter.kind == parameter.VAR_KEYWORD:
            twin = new[-1]
        else:
            twin = new[place]
        assert twin.replace(annotation=parameter.annotation) == parameter
    names = {it.name for it in old}
    assert [it for it in new if it.name not in names and it.default is it.empty] == []


def check_class(old, new):
    assert issubclass(new, old.__bases__)
    if not issubclass(old, Exception):
        check_calls(old, new)
    # A longer tuple would no longer unpack.
    assert getattr(new, "_fields", None) == getattr(old, "_fields", None)
    if dataclasses.is_dataclass(old):
        assert repr(new.__dataclass_params__) == repr(old.__dataclass_params__)
    for name, member in vars(old).items():
        if isinstance(member, property):
            assert inspect.isdatadescriptor(getattr(new, name)), name
        elif inspect.isfunction(member) and (name == "__call__" or not name.startswith("_")):
            check_calls(member, getattr(new, name))


@pytest.mark.parametrize("name", RELEASED)
def test_a_name_of_the_release_is_used_as_it_was(name):
    assert name in gf.__all__
    check = check_class if inspect.isclass(RELEASED[name]) else check_calls
    check(RELEASED[name], getattr(gf, name))
