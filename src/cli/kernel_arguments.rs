//! The arguments of a kernel, as they are typed.

use std::path::Path;

use super::Result;
use crate::{
    error::Quoted,
    files::Array,
    kernel::{Argument, Kernel},
};

pub struct Typed<'a> {
    name: String,
    text: &'a str,
    is_variable: bool,
    /// The element that is asked about.
    watched: Option<Vec<usize>>,
}

/// What stands before the brackets, and the whole numbers in them if that is what they hold.
fn indexed(text: &str) -> Option<(&str, Option<Vec<usize>>)> {
    let (name, numbers) = text.strip_suffix(']')?.split_once('[')?;
    Some((
        name,
        numbers.replace("][", ",").split(',').map(|number| number.trim().parse().ok()).collect(),
    ))
}

impl<'a> Typed<'a> {
    pub fn all(
        given: &'a [String],
        variables: &'a [String],
        why: Option<&str>,
    ) -> Result<Vec<Self>> {
        // A label becomes a file's name, and a path may hold `=` too.
        let is_label = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-$:".contains(it))
        };
        let labelled = |text| {
            str::split_once(text, '=')
                .filter(|(name, _)| is_label(name) && !Path::new(text).is_file())
        };
        let mut all = Vec::new();
        for (place, text) in given.iter().enumerate() {
            let (name, text) = labelled(text)
                .map_or((format!("p{place}"), &**text), |(name, text)| (name.into(), text));
            all.push(Self { name, text, is_variable: false, watched: None });
        }
        for text in variables {
            let (name, text) =
                labelled(text).ok_or_else(|| format!("--set takes NAME=ARG, not `{text}`"))?;
            all.push(Self { name: name.into(), text, is_variable: true, watched: None });
        }
        let is_repeated =
            |place: &usize| all[..*place].iter().any(|other| other.name == all[*place].name);
        if let Some(twice) = (0..all.len()).find(is_repeated) {
            return Err(format!("two arguments are called `{}`", all[twice].name).into());
        }
        if let Some(why) = why {
            let Some((name, Some(index))) = indexed(why.trim()) else {
                return Err(format!(
                    "--why takes an element, such as y[3] or c[2,5], not {}",
                    Quoted(why)
                )
                .into());
            };
            let place = all.iter().position(|one| one.name == name);
            let place = place.ok_or_else(|| {
                crate::Error::unknown("argument", name, all.iter().map(|one| &one.name))
            })?;
            all[place].watched = Some(index);
        }
        Ok(all)
    }

    pub fn file(&self) -> Option<&Path> {
        self.text.to_ascii_lowercase().ends_with(".npy").then(|| Path::new(self.text))
    }

    /// Nothing, if it is a number or null.
    fn array(&self) -> Result<Option<Array>> {
        if let Some(path) = self.file() {
            return Ok(Some(Array::read(path)?));
        }
        let Some((kind, shape)) = indexed(self.text) else { return Ok(None) };
        Ok(Some(Array::zeros(
            kind.parse()?,
            &shape.ok_or("a shape is whole numbers joined by commas, as in f32[64,64]")?,
        )?))
    }

    pub fn arrays(all: &[Self]) -> Result<Vec<Option<Array>>> {
        all.iter()
            .map(|one| Ok(one.array().map_err(|error| format!("{}: {error}", one.name))?))
            .collect()
    }

    /// A number is read once for all the kernels, by one that knows its type if any does.
    pub fn arguments<'b>(
        all: &[Self],
        arrays: &'b mut [Option<Array>],
        kernels: &[&Kernel],
    ) -> Result<Vec<Argument<'b>>> {
        let mut arguments = Vec::new();
        for (place, (one, array)) in all.iter().zip(arrays).enumerate() {
            let parameter = match one.is_variable {
                true => Some(kernels[0].variable(&one.name)?),
                false => kernels
                    .iter()
                    .filter_map(|it| it.parameters().get(place))
                    .min_by_key(|it| it.kind().is_none()),
            };
            let mut argument = match (array, parameter) {
                (Some(array), _) => {
                    let (layout, mut buffer) =
                        (array.layout(), Argument::buffer(array.bytes_mut()));
                    buffer.layout = layout;
                    buffer
                }
                (None, Some(parameter)) => {
                    parameter.parse(one.text).map_err(|error| format!("{}: {error}", one.name))?
                }
                // The library says how many it takes.
                (None, None) => Argument::null(),
            };
            if let Some(index) = &one.watched {
                argument = argument.watched(index);
            }
            arguments.push(if one.is_variable {
                argument.for_variable(&one.name)
            } else {
                argument.named(&one.name)
            });
        }
        Ok(arguments)
    }
}
