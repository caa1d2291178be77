//! What a kernel takes, and what it is given.

use std::collections::HashSet;

use bytemuck::Pod;

use super::Layout;
use crate::{
    Error, ErrorKind, Format, Result, Type,
    error::Quoted,
    machine::{Action, Code, Placed, Space, offset_of},
    program::constant,
};

/// A parameter of a kernel, or a variable of its module.
#[derive(Clone)]
pub struct Parameter {
    pub(super) placed: Placed,
    /// The name that the user gave it, where the compiler kept that.
    pub(super) own_name: Option<String>,
    /// Whether the code shows that it is a number, though it has a pointer's size.
    pub(super) is_number: bool,
}

impl Parameter {
    pub(super) fn each(all: &[Placed], code: &Code, entry: &str) -> Vec<Self> {
        let numbers = compared_by_size(code);
        let one = |placed: &Placed| Self {
            own_name: Some(placed.name.clone())
                .filter(|name| !name.starts_with(&format!("{entry}_param_"))),
            is_number: placed.space == Space::Parameters
                && !placed.is_pointer
                && (code.wave.is_some() || numbers.contains(&offset_of(placed.address))),
            placed: placed.clone(),
        };
        all.iter().map(one).collect()
    }

    /// Its name in the PTX or the metadata.
    pub fn name(&self) -> &str {
        &self.placed.name
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.placed.bytes
    }

    /// Its type, unless the file gives only a size. Compilers write a signed integer or a pointer as unsigned.
    pub fn kind(&self) -> Option<Type> {
        Some(self.placed.kind).filter(|_| !self.placed.is_array && !self.placed.is_untyped)
    }

    /// Whether an address can be passed for it. For any other, an array stands for its own bytes.
    pub fn may_be_pointer(&self) -> bool {
        let Placed { space, is_array, kind, .. } = self.placed;
        space == Space::Parameters && !is_array && matches!(kind, Type::Integer { bits: 64, .. })
    }

    /// Reads a number in its type, `TYPE:VALUE`, or `null`. Where the file gives only a size, `2` is an
    /// integer and `2.0` a float.
    pub fn parse(&self, text: &str) -> Result<Argument<'static>> {
        if text == "null" {
            return Ok(Argument::null());
        }
        let (kind, text) = match text.split_once(':') {
            Some((kind, value)) => (kind.parse()?, value),
            None => (self.reading(text)?, text),
        };
        Ok(Argument::value(kind, constant(kind, text)?))
    }

    fn reading(&self, text: &str) -> Result<Type> {
        let digits = text.trim_start_matches(['-', '+']);
        let is_whole = digits.bytes().all(|digit| digit.is_ascii_digit())
            || matches!(crate::text::Literal::parse(text), Ok(crate::text::Literal::Bits(_)));
        let integer = Type::Integer { signed: text.starts_with('-'), bits: 8 * self.size() as u32 };
        let float = [Format::F16, Format::F32, Format::F64]
            .into_iter()
            .map(Type::Float)
            .find(|kind| kind.size() == self.size());
        match (self.kind(), float) {
            (Some(kind), _) if kind.format().is_some() => Ok(kind),
            (Some(_), _) => Ok(integer),
            (None, _) if is_whole && [1, 2, 4, 8].contains(&self.size()) => Ok(integer),
            (None, Some(float)) => Ok(float),
            (None, None) => Err(Error::new(
                ErrorKind::BadOperands,
                format!(
                    "it has {} bytes, so it takes an array, and not {}",
                    self.size(),
                    Quoted(text)
                ),
            )),
        }
    }
}

/// The offsets of the parameters that are ordered or multiplied just as they are loaded. No pointer is.
fn compared_by_size(code: &Code) -> HashSet<usize> {
    let (mut offsets, mut numbers) = (vec![None; code.registers.len()], HashSet::new());
    for operation in &code.operations {
        match (&operation.action, &operation.outputs[..]) {
            (Action::Load(access), [output]) if access.space == Space::Parameters => {
                offsets[*output] = code
                    .constant_in(operation.inputs[0])
                    .map(|base| base.wrapping_add(access.offset) as usize);
                continue;
            }
            (Action::Integer(function), _)
                if !["setp.lt", "setp.le", "mul.lo", "div", "rem", "shl"]
                    .contains(&function.name) => {}
            (Action::Integer(_) | Action::Float(_), _) => {
                numbers.extend(operation.inputs.iter().filter_map(|input| offsets[*input]))
            }
            _ => {}
        }
        operation.outputs.iter().for_each(|output| offsets[*output] = None);
    }
    numbers
}

/// What a parameter, or a variable of the module, is given.
pub struct Argument<'a> {
    pub(super) given: Given<'a>,
    pub(super) label: Option<String>,
    pub(super) variable: Option<String>,
    pub(crate) layout: Option<Layout>,
    pub(super) watched: Option<Vec<usize>>,
    pub(super) map: Option<super::TensorMap>,
}

pub(super) enum Given<'a> {
    Value(Type, u64),
    Buffer(&'a mut [u8]),
    ReadOnly(&'a [u8]),
    Within { argument: usize, offset: usize },
    Null,
}

impl<'a> Argument<'a> {
    fn of(given: Given<'a>) -> Self {
        Self { given, label: None, variable: None, layout: None, watched: None, map: None }
    }

    /// The bits of a number of this type.
    pub fn value(kind: Type, bits: u64) -> Self {
        Self::of(Given::Value(kind, bits & kind.mask()))
    }

    /// Memory that the kernel may read and write. For a structure, it is the structure's bytes.
    pub fn buffer<T: Pod>(elements: &'a mut [T]) -> Self {
        Self::of(Given::Buffer(bytemuck::cast_slice_mut(elements)))
    }

    /// As [`Self::buffer`], but a write is a fault.
    pub fn read_only<T: Pod>(elements: &'a [T]) -> Self {
        Self::of(Given::ReadOnly(bytemuck::cast_slice(elements)))
    }

    /// A pointer to so many bytes into the buffer that has this place among the arguments.
    pub fn within(argument: usize, offset: usize) -> Self {
        Self::of(Given::Within { argument, offset })
    }

    /// The null pointer.
    pub fn null() -> Self {
        Self::of(Given::Null)
    }

    /// What reports and errors call it. By default that is `p0`, `p1` and so on.
    #[must_use]
    pub fn named(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Makes it fill this variable of the module, in place of the next parameter. A buffer also gets
    /// back what the kernel writes there.
    #[must_use]
    pub fn for_variable(self, name: &str) -> Self {
        Self { variable: Some(name.into()), ..self }
    }

    /// Says what a buffer's elements are, and its shape, with the last axis running fastest. Reports then name
    /// and compare them as such.
    #[must_use]
    pub fn holding(self, kind: Type, shape: &[usize]) -> Self {
        Self { layout: Some(Layout { shape: shape.into(), ..Layout::row_of(kind) }), ..self }
    }

    /// Asks for the [`super::History`] of this element, of a buffer whose type [`Self::holding`] states. One
    /// number alone counts through the whole buffer. Such a run takes one thread.
    #[must_use]
    pub fn watched(self, index: &[usize]) -> Self {
        Self { watched: Some(index.into()), ..self }
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        match &self.given {
            Given::Buffer(bytes) => Some(bytes),
            Given::ReadOnly(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The same, with this copy in place of a buffer that may be written.
    pub(super) fn on<'b>(&'b self, copy: Option<&'b mut [u8]>) -> Argument<'b> {
        let given = match self.given {
            Given::Buffer(_) => Given::Buffer(copy.unwrap_or_default()),
            Given::Value(kind, bits) => Given::Value(kind, bits),
            Given::ReadOnly(bytes) => Given::ReadOnly(bytes),
            Given::Within { argument, offset } => Given::Within { argument, offset },
            Given::Null => Given::Null,
        };
        let Self { label, variable, layout, watched, map, .. } = self;
        Argument {
            given,
            label: label.clone(),
            variable: variable.clone(),
            layout: layout.clone(),
            watched: watched.clone(),
            map: map.clone(),
        }
    }
}

macro_rules! from_numbers {
    ($($number:ty: $kind:expr, $bits:expr;)*) => {$(
        impl From<$number> for Argument<'_> {
            fn from(number: $number) -> Self {
                Self::value($kind, $bits(number))
            }
        }
    )*};
}

from_numbers! {
    f32: Type::Float(Format::F32), |x: f32| x.to_bits().into();
    f64: Type::Float(Format::F64), f64::to_bits;
    i32: Type::Integer { signed: true, bits: 32 }, |x| x as u64;
    u32: Type::U32, u64::from;
    i64: Type::Integer { signed: true, bits: 64 }, |x| x as u64;
    u64: Type::Integer { signed: false, bits: 64 }, |x| x;
}
