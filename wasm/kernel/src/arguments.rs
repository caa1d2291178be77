//! What a launch is given, copied into WebAssembly's memory.

use gpufloat::{
    Type,
    kernel::{Argument, Kernel},
};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, Thrown, from_json};

#[derive(Deserialize)]
struct Described {
    name: String,
    is_variable: bool,
    watched: Option<Vec<usize>>,
    given: Given,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Given {
    /// As the command takes it.
    Text(String),
    /// A JavaScript number that is whole, which does not tell an integer from a float.
    Whole(String),
    /// Its type and shape.
    Buffer(String, Vec<usize>),
    /// An earlier argument's place, and an offset in it.
    Within(usize, usize),
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Arguments {
    all: Vec<(Described, Vec<u8>)>,
    /// What each side of a comparison left in each buffer.
    outputs: [Vec<Option<Vec<u8>>>; 2],
}

#[wasm_bindgen]
impl Arguments {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, described: &str, bytes: Vec<u8>) -> Result<()> {
        self.all.push((from_json(described)?, bytes));
        Ok(())
    }

    /// The bytes of a buffer, after a run.
    pub fn take(&mut self, place: usize) -> Option<Vec<u8>> {
        Some(std::mem::take(&mut self.all.get_mut(place)?.1))
    }

    /// Likewise, after a comparison.
    pub fn take_of_side(&mut self, side: usize, place: usize) -> Option<Vec<u8>> {
        self.outputs.get_mut(side)?.get_mut(place)?.take()
    }
}

impl Arguments {
    pub fn keep(&mut self, outputs: [Vec<Option<Vec<u8>>>; 2]) {
        self.outputs = outputs;
    }

    pub fn lend(&mut self, kernels: &[&Kernel]) -> Result<Vec<Argument<'_>>> {
        let mut lent = Vec::new();
        for (place, (described, bytes)) in self.all.iter_mut().enumerate() {
            let mut argument = match &described.given {
                Given::Text(text) | Given::Whole(text) => described.number(text, place, kernels)?,
                Given::Buffer(kind, shape) => {
                    Argument::buffer(bytes).holding(kind.parse::<Type>()?, shape)
                }
                Given::Within(argument, offset) => Argument::within(*argument, *offset),
            };
            if let Some(index) = &described.watched {
                argument = argument.watched(index);
            }
            lent.push(match described.is_variable {
                true => argument.for_variable(&described.name),
                false => argument.named(&described.name),
            });
        }
        Ok(lent)
    }
}

impl Described {
    /// It is read once for all the kernels, by one that knows its type if any does.
    fn number(&self, text: &str, place: usize, kernels: &[&Kernel]) -> Result<Argument<'static>> {
        let parameter = match self.is_variable {
            true => Some(kernels[0].variable(&self.name)?),
            false => (kernels.iter().filter_map(|kernel| kernel.parameters().get(place)))
                .min_by_key(|parameter| parameter.kind().is_none()),
        };
        // The library says how many it takes.
        let Some(parameter) = parameter else { return Ok(Argument::null()) };
        let name = &self.name;
        if parameter.kind().is_none() && matches!(self.given, Given::Whole(_)) {
            let advice = format!("write \"{text}\" for an integer, or \"{text}.0\" for a float");
            let message = format!("{name}: the kernel gives only its size, so {advice}");
            return Err(Thrown::new("BadOperands", &message));
        }
        let named = |error: gpufloat::Error| {
            Thrown::new(&format!("{:?}", error.kind()), &format!("{name}: {error}"))
        };
        parameter.parse(text).map_err(named)
    }
}
