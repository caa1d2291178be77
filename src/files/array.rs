//! Arrays of any type and shape, as the buffers of a kernel.

use std::{
    fmt,
    fs::File,
    io::{self, BufReader, Read, Write},
    path::Path,
};

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    bad_file,
    npy_header::{Header, code_of, format_named, grow, read_words},
    replace,
};
use crate::{
    Result, Type,
    error::Quoted,
    format::{Layout, little_endian},
};

/// The most bytes in an array.
const MAX_ARRAY_BYTES: u64 = 1 << 36;
/// NumPy's own limit.
const MAX_AXES: usize = 64;
/// A summary shows so many elements.
const SHOWN: usize = 6;

/// The bytes of a `.npy` file, in the file's own order of elements. It prints as a short summary.
#[derive(Clone, Debug)]
pub struct Array {
    header: Header,
    /// Words keep the bytes aligned.
    words: Vec<u64>,
    bytes: usize,
    element_bytes: usize,
    kind: Option<Type>,
}

impl Array {
    /// A format that NumPy lacks is saved as unsigned integers.
    pub fn zeros(kind: Type, shape: &[usize]) -> Result<Self> {
        let code = code_of(kind).map(String::from).unwrap_or(format!(
            "{}{}",
            if kind.integer().signed { 'i' } else { 'u' },
            kind.size()
        ));
        let header =
            Header { descr: format!("<{code}"), shape: shape.into(), is_by_columns: false };
        let (bytes, mut words) = (count_bytes(shape, kind.size())?, Vec::new());
        grow(&mut words, bytes)?;
        Ok(Self { header, words, bytes, element_bytes: kind.size(), kind: Some(kind) })
    }

    /// Reads numbers in either order of bytes, ml_dtypes's types, and structures with no arrays inside.
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(bad_file);
        file.and_then(|file| Self::from_npy(BufReader::new(file)))
            .map_err(|error| error.at(path.display()))
    }

    /// As [`Self::read`], from what a file would hold.
    pub fn from_npy(mut input: impl Read) -> Result<Self> {
        let mut header = Header::read(&mut input)?;
        let unknown =
            || bad_file(format_args!("its type {} is not supported", Quoted(&header.descr)));
        let element_bytes = size_of_type(&header.descr).ok_or_else(unknown)?;
        let bytes = count_bytes(&header.shape, element_bytes)?;
        let mut words = read_words(input, bytes)?;
        if let Some(code) = header.descr.strip_prefix('>') {
            let part = if code.starts_with('c') { element_bytes / 2 } else { element_bytes };
            cast_slice_mut::<_, u8>(&mut words)[..bytes]
                .chunks_mut(part.max(1))
                .for_each(<[u8]>::reverse);
            header.descr = format!("<{code}");
        }
        let code = header.descr.trim_start_matches(['<', '|', '=']);
        let float = format_named(code).map(Type::Float);
        let integer = || {
            Type::named(&format!(
                "{}{}",
                code.get(..1).filter(|letter| ["i", "u"].contains(letter))?,
                8 * element_bytes
            ))
        };
        let kind = float.or_else(integer);
        Ok(Self { header, words, bytes, element_bytes, kind })
    }

    /// The type of its elements, unless they are structures or nameless bytes, as ml_dtypes's are.
    pub fn kind(&self) -> Option<Type> {
        self.kind
    }

    /// Its size along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.header.shape
    }

    /// Its bytes, the lowest of each number first.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.words)[..self.bytes]
    }

    /// Whether its first axis runs fastest, as NumPy saves a transposed array.
    pub fn is_by_columns(&self) -> bool {
        self.header.is_by_columns
    }

    /// Nothing, unless its elements are numbers.
    #[cfg(feature = "kernel")]
    pub(crate) fn layout(&self) -> Option<crate::kernel::Layout> {
        let Header { shape, is_by_columns, .. } = &self.header;
        Some(crate::kernel::Layout {
            kind: self.kind?,
            shape: shape.clone(),
            is_by_columns: *is_by_columns,
        })
    }

    /// If writing fails, an old file stays as it was.
    pub fn write(&self, path: &Path) -> Result<()> {
        replace(path, |file| self.write_npy(file))
    }

    /// What its file would hold.
    pub fn write_npy(&self, output: &mut dyn Write) -> io::Result<()> {
        self.header.write(output)?;
        output.write_all(&cast_slice(&self.words)[..self.bytes])
    }
}

/// The size of a type such as `<f4`, or of a list of fields such as `[('x','<f4'),('','|V4')]`.
fn size_of_type(descr: &str) -> Option<usize> {
    let Some(fields) = descr.strip_prefix("[(").and_then(|rest| rest.strip_suffix(")]")) else {
        let (letter, size) = descr.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        return size
            .parse()
            .ok()
            .filter(|size| "fiubcVS".contains(letter) && (1..=1 << 16).contains(size));
    };
    let of_field = |field: &str| {
        size_of_type(
            field
                .split_once("','")?
                .1
                .strip_suffix('\'')
                .filter(|own| !own.starts_with(['>', '[']))?,
        )
    };
    fields.split("),(").map(of_field).sum()
}

fn count_bytes(shape: &[usize], element_bytes: usize) -> Result<usize> {
    let most =
        shape.iter().try_fold(element_bytes, |bytes, size| bytes.checked_mul((*size).max(1)));
    let bytes = most.filter(|bytes| *bytes as u64 <= MAX_ARRAY_BYTES && shape.len() <= MAX_AXES);
    let bytes = bytes.map(|bytes| if shape.contains(&0) { 0 } else { bytes });
    bytes.ok_or_else(|| {
        bad_file(format_args!(
            "an array has at most {MAX_AXES} axes and {} GiB",
            MAX_ARRAY_BYTES >> 30
        ))
    })
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self
            .kind
            .map_or(format!("{}-byte elements", self.element_bytes), |kind| kind.to_string());
        write!(
            f,
            "{name}[{}]",
            Vec::from_iter(self.header.shape.iter().map(usize::to_string)).join(",")
        )?;
        if self.element_bytes > size_of::<u64>() {
            return Ok(());
        }
        let elements = cast_slice::<_, u8>(&self.words)[..self.bytes]
            .chunks(self.element_bytes)
            .map(little_endian);
        let show = |bits: u64| self.kind.map_or(format!("{bits:#x}"), |kind| kind.value(bits));
        let rest = if elements.len() > SHOWN { " ..." } else { "" };
        write!(f, " = {}{rest}", Vec::from_iter(elements.clone().take(SHOWN).map(show)).join(" "))?;
        let Some(kind) =
            self.kind.filter(|kind| !matches!(kind, Type::Packed { .. }) && !rest.is_empty())
        else {
            return Ok(());
        };
        let layout = kind.format().map(|format| format.layout());
        let count = |is: fn(&Layout, u64) -> bool| {
            layout.map_or(0, |layout| {
                elements.clone().filter(|bits| is(layout, *bits & kind.mask())).count()
            })
        };
        let numbers = elements
            .clone()
            .map(|bits| bits & kind.mask())
            .filter(|bits| layout.is_none_or(|layout| !layout.is_nan(*bits)));
        let rank = |bits: &u64| {
            layout.map_or(kind.integer().value(*bits), |layout| layout.rank(*bits).into())
        };
        if let (Some(least), Some(greatest)) =
            (numbers.clone().min_by_key(rank), numbers.max_by_key(rank))
        {
            write!(f, "; from {} to {}", show(least), show(greatest))?;
        }
        let counts = [(count(Layout::is_nan), "NaN"), (count(Layout::is_infinite), "infinite")];
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(f, "; {count} {what}"))
    }
}
