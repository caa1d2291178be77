//! Functions on integers, bits and predicates, each as a loop over columns. A reader lists its own
//! with [`functions!`].

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::{Simd, Type};

#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub name: &'static str,
    /// The type that the name goes with.
    pub kind: Type,
    pub operands: &'static [Type],
    pub result: Type,
    /// Inputs that it does not take may hold anything.
    pub run: fn(Simd, [&[u8]; 4], &mut [u8]),
}

impl Function {
    /// The result for one set of operands.
    pub fn apply(&self, operands: &[u64]) -> u64 {
        let operands: [u64; 4] =
            std::array::from_fn(|i| operands.get(i).map_or(0, |bits| bits.to_le()));
        let mut result = 0u64;
        let output = &mut bytemuck::bytes_of_mut(&mut result)[..self.result.size()];
        (self.run)(Simd::Portable, operands.each_ref().map(bytemuck::bytes_of), output);
        u64::from_le(result)
    }
}

/// What a function takes or gives, and how a column holds it.
pub(crate) trait Value: Copy {
    const TYPE: Type;
    type Lane: Pod;
    fn of(lane: Self::Lane) -> Self;
    fn lane(self) -> Self::Lane;
}

macro_rules! values {
    ($($integer:ty)*) => {$(
        impl Value for $integer {
            const TYPE: Type = Type::Integer { signed: <$integer>::MIN != 0, bits: <$integer>::BITS };
            type Lane = Self;

            #[inline(always)]
            fn of(lane: Self) -> Self {
                lane
            }

            #[inline(always)]
            fn lane(self) -> Self {
                self
            }
        }
    )*};
}

values!(u8 i8 u16 i16 u32 i32 u64 i64);

impl Value for bool {
    const TYPE: Type = Type::Predicate;
    type Lane = u8;

    #[inline(always)]
    fn of(lane: u8) -> Self {
        lane != 0
    }

    #[inline(always)]
    fn lane(self) -> u8 {
        self.into()
    }
}

#[inline(always)]
pub(crate) fn next_column<'a, V: Value>(
    inputs: &mut impl Iterator<Item = &'a [u8]>,
    length: usize,
) -> &'a [V::Lane] {
    &cast_slice(inputs.next().unwrap_or_default())[..length]
}

#[inline(always)]
pub(crate) fn result_column<V: Value>(output: &mut [u8]) -> &mut [V::Lane] {
    cast_slice_mut(output)
}

/// A list of [`Function`]s, from rows such as `"add" for [u32 u64] (a: T, b: T) -> T = a + b;`.
macro_rules! functions {
    ($t:ident; $($name:literal for $types:tt $operands:tt -> $result:ty = $rule:expr;)*) => {
        &[$($crate::machine::functions!(@each $t $name $types $operands $result, $rule)),*]
    };
    (@each $t:ident $name:literal [$($type:ty)*] $operands:tt $result:ty, $rule:expr) => {
        &[$($crate::machine::functions!(@one $t $name $type, $operands $result, $rule)),*]
    };
    (@one $t:ident $name:literal $type:ty, ($($operand:ident: $kind:ty),*) $result:ty, $rule:expr) => {{
        use $crate::machine::{Function, Value, next_column, result_column};
        type $t = $type;
        Function {
            name: $name,
            kind: <$t>::TYPE,
            operands: &[$(<$kind>::TYPE),*],
            result: <$result>::TYPE,
            run: |simd, inputs, output| {
                let (output, mut inputs) = (result_column::<$result>(output), inputs.into_iter());
                $(let $operand = next_column::<$kind>(&mut inputs, output.len());)*
                simd.run(
                    #[inline(always)]
                    move || {
                        $(let $operand = &$operand[..output.len()];)*
                        for lane in 0..output.len() {
                            $(let $operand = <$kind>::of($operand[lane]);)*
                            output[lane] = <$result>::lane($rule);
                        }
                    },
                )
            },
        }
    }};
}

pub(crate) use functions;
