//! PTX's instructions on integers, bits and predicates.

use crate::arith::Integer;

/// It gets its operands as values of the type, and the type's width. Nothing means undefined.
type Rule = fn([i128; 4], u32) -> Option<i128>;

#[derive(Clone, Copy)]
pub(super) struct Function {
    pub name: &'static str,
    pub arity: usize,
    pub kind: Integer,
    rule: Rule,
    /// The operands from this one on are counts, predicates or the like, and not of the type.
    typed: usize,
}

macro_rules! rules {
    ($bits:ident; $($name:literal ($($operand:ident),+ $(; $($other:ident),+)?) => $result:expr,)*) => {
        &[$((
            $name,
            [$(stringify!($operand)),+].len(),
            [$(stringify!($operand)),+ $($(, stringify!($other))+)?].len(),
            |[$($operand),+ $($(, $other)+)?, ..], #[allow(unused_variables)] $bits| Some($result),
        )),*]
    };
}

/// A name that PTX lacks is a piece of one of its instructions.
#[rustfmt::skip]
const RULES: &[(&str, usize, usize, Rule)] = rules! { bits;
    "mov"(a) => a,
    "selp"(a, b; c) => if c != 0 { a } else { b },
    "add"(a, b) => a + b,
    "sub"(a, b) => a - b,
    "add.sat"(a, b) => (a + b).clamp(i32::MIN.into(), i32::MAX.into()),
    "sub.sat"(a, b) => (a - b).clamp(i32::MIN.into(), i32::MAX.into()),
    "addc"(a, b; carry) => a + b + carry,
    "subc"(a, b; borrow) => a - b - borrow,
    "carry"(a, b; carry) => (low(a, bits) + low(b, bits) + carry) >> bits,
    "borrow"(a, b; borrow) => (low(a, bits) < low(b, bits) + borrow).into(),
    "mul.lo"(a, b) => a.wrapping_mul(b),
    "mul.wide"(a, b) => a.wrapping_mul(b),
    "mul.hi"(a, b) => a.wrapping_mul(b) >> bits,
    "div"(a, b) => a.checked_div(b)?,
    "rem"(a, b) => a.checked_rem(b)?,
    "abs"(a) => a.abs(),
    "neg"(a) => -a,
    "min"(a, b) => a.min(b),
    "max"(a, b) => a.max(b),
    "and"(a, b) => a & b,
    "or"(a, b) => a | b,
    "xor"(a, b) => a ^ b,
    "not"(a) => !a,
    "cnot"(a) => (a == 0).into(),
    "lop3"(a, b, c; table) => (0..bits).map(|i| (table >> (4 * bit(a, i) + 2 * bit(b, i) + bit(c, i)) & 1) << i).sum(),
    "shl"(a; count) => a << count.min(64),
    "shr"(a; count) => a >> count.min(64),
    "shf.l.wrap"(a, b; count) => (b << 32 | a) << (count % 32) >> 32,
    "shf.l.clamp"(a, b; count) => (b << 32 | a) << count.min(32) >> 32,
    "shf.r.wrap"(a, b; count) => (b << 32 | a) >> (count % 32),
    "shf.r.clamp"(a, b; count) => (b << 32 | a) >> count.min(32),
    "popc"(a) => a.count_ones().into(),
    "clz"(a) => (a.leading_zeros() - (128 - bits)).into(),
    "brev"(a) => ((a as u64).reverse_bits() >> (64 - bits)).into(),
    "bfind"(a) => a.max(!a).checked_ilog2().map_or(-1, i128::from),
    "bfind.shiftamt"(a) => a.max(!a).checked_ilog2().map_or(-1, |top| (bits - 1 - top).into()),
    "bfe"(a; start, length) => low(a >> (start % 256).min(64), (length % 256) as u32),
    "bfe.signed"(a; start, length) => extended(a >> (start % 256).min(64), (length % 256).min(64) as u32),
    "bfi"(a, b; start, length) => b ^ low(a ^ b >> (start % 256).min(64), (length % 256) as u32) << (start % 256).min(64),
    "prmt"(a, b, c) => (0..4).map(|i| pick(b << 32 | a, c >> (4 * i)) << (8 * i)).sum(),
    "setp.eq"(a, b) => (a == b).into(),
    "setp.ne"(a, b) => (a != b).into(),
    "setp.lt"(a, b) => (a < b).into(),
    "setp.le"(a, b) => (a <= b).into(),
    "setp.gt"(a, b) => (a > b).into(),
    "setp.ge"(a, b) => (a >= b).into(),
    "setp.lo"(a, b) => (a < b).into(),
    "setp.ls"(a, b) => (a <= b).into(),
    "setp.hi"(a, b) => (a > b).into(),
    "setp.hs"(a, b) => (a >= b).into(),
};

fn low(x: i128, bits: u32) -> i128 {
    x & ((1 << bits.min(64)) - 1)
}

fn bit(x: i128, index: u32) -> i128 {
    x >> index & 1
}

fn extended(x: i128, bits: u32) -> i128 {
    low(x, bits) - (bit(x << 1, bits) << bits)
}

/// One of eight bytes, or with bit 3 of the selector, its sign in every bit.
fn pick(bytes: i128, selector: i128) -> i128 {
    let byte = bytes >> (8 * (selector & 7)) & 0xff;
    if selector & 8 == 0 { byte } else { (byte >> 7) * 0xff }
}

impl Function {
    pub fn named(name: &str, kind: Integer) -> Option<Self> {
        let name = if name == "bfe" && kind.signed { "bfe.signed" } else { name };
        let (name, typed, arity, rule) = *RULES.iter().find(|(known, ..)| *known == name)?;
        let is_sound = !kind.signed
            || !["shf", "prmt", "popc", "clz"].iter().any(|bitwise| name.starts_with(bitwise));
        is_sound.then_some(Self { name, arity, kind, rule, typed })
    }

    /// The result is extended to 64 bits, by its sign if the type has one.
    pub fn apply(&self, operands: [u64; 4]) -> Option<u64> {
        let value = |i: usize| {
            if i < self.typed { self.kind.value(operands[i]) } else { (operands[i] as u32).into() }
        };
        let result = (self.rule)(std::array::from_fn(value), self.kind.bits)? as u64;
        Some(if self.name == "mul.wide" { result } else { self.kind.value(result) as u64 })
    }
}
