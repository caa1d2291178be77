//! Watches one element of a buffer through a run.

use super::{Argument, History, Layout, binding::Binding, history::Record};
use crate::{
    Error, ErrorKind, Result,
    machine::{Code, Shape, Trace},
};

pub(super) struct Watch {
    pub trace: Trace,
    /// The argument's place, and the element's in it.
    element: (usize, usize),
    name: String,
    /// That of the first argument.
    first_region: usize,
}

impl Binding {
    /// Nothing, unless an argument asks for it.
    pub fn watch(&self, code: &Code, arguments: &[Argument]) -> Result<Option<Watch>> {
        let refusal = |message: &str| Error::new(ErrorKind::BadOperands, message);
        let mut asking = arguments
            .iter()
            .enumerate()
            .filter_map(|(place, it)| Some((place, it, it.watched.as_ref()?)));
        let Some((argument, own, index)) = asking.next() else { return Ok(None) };
        if asking.next().is_some() {
            return Err(refusal("a run watches one element, and no more"));
        }
        let name = &self.readings[argument].name;
        let (Some(layout), Some(bytes)) = (&own.layout, own.bytes()) else {
            return Err(
                refusal("only a buffer of numbers, whose type is stated, can be watched").at(name)
            );
        };
        let place = layout.place_of(index, bytes.len()).map_err(|error| error.at(name))?;
        let (region, size) = (self.region_of_argument(argument), layout.kind.size());
        Ok(Some(Watch {
            trace: Trace::new(code, region, place * size..(place + 1) * size),
            element: (argument, place),
            name: layout.name(name, place),
            first_region: code.regions.len() - arguments.len(),
        }))
    }
}

impl Watch {
    /// After the run.
    pub fn history(self, code: Code, shape: Shape, arguments: &[Argument]) -> History {
        let (mut lineage, (argument, place)) = (self.trace.followed(&code), self.element);
        let layouts: Vec<Option<Layout>> = std::iter::repeat_n(None, self.first_region)
            .chain(arguments.iter().map(|it| it.layout.clone()))
            .collect();
        if let (Some(layout), Some(bytes)) =
            (&arguments[argument].layout, arguments[argument].bytes())
        {
            let bits = layout.elements(&bytes[place * layout.kind.size()..]).next();
            (lineage.element.kind, lineage.element.bits) =
                (layout.kind, bits.expect("it lies within"));
        }
        Record { lineage, code, shape, layouts }.history(self.name)
    }
}
