"""Reads a function, its operands and our true value on each line, and prints what is disputed."""

import sys

import mpmath as mp

mp.mp.prec = 1500


def whole_quotient(a, b, rounding):
    return a - b * rounding(a / b)


def erfcinv(y):
    if y > 1:
        return -erfcinv(2 - y)
    return mp.erfinv(1 - y)


OWN_NAMES = {
    "cyl_bessel_i0": lambda x: mp.besseli(0, x),
    "cyl_bessel_i1": lambda x: mp.besseli(1, x),
    "erfcinv": erfcinv,
    "erfcx": lambda x: mp.erfc(x) * mp.exp(x * x),
    "exp10": lambda x: mp.mpf(10) ** x,
    "fdim": lambda a, b: max(a - b, 0),
    "fmod": lambda a, b: whole_quotient(a, b, int),
    "lgamma": lambda x: mp.log(abs(mp.gamma(x))),
    "logb": lambda x: mp.frexp(x)[1] - 1,
    "normcdf": mp.ncdf,
    "normcdfinv": lambda x: -mp.sqrt(2) * erfcinv(2 * x),
    "rcbrt": lambda x: mp.sign(x) / mp.cbrt(abs(x)),
    "remainder": lambda a, b: whole_quotient(a, b, mp.nint),
    "tgamma": mp.gamma,
    "y0": lambda x: mp.bessely(0, x),
    "y1": lambda x: mp.bessely(1, x),
}

for line in sys.stdin:
    name, *operands, ours = line.split()
    function = OWN_NAMES.get(name) or getattr(mp, name)
    theirs = function(*(mp.mpf(float(operand)) for operand in operands))
    if ours == "nan" or not mp.isfinite(theirs) or mp.im(theirs) != 0:
        is_right = ours == "nan" and (mp.im(theirs) != 0 or not mp.isfinite(theirs))
    else:
        is_right = abs(mp.mpf(ours.lstrip("~")) - theirs) <= abs(theirs) * 1e-20
    if not is_right:
        print(line.strip(), mp.nstr(theirs, 25))
