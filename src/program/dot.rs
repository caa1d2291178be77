//! The many operands of a matrix or dot instruction, as people give them.

use crate::{
    DotShape, Error, ErrorKind, Result,
    exact::{Formula, Function},
    text::{Literal, bad_number},
};

/// For each operand: the name of its run, and its own.
pub(crate) fn names(shape: DotShape) -> impl Iterator<Item = (&'static str, String)> {
    shape.runs().flat_map(|(run, _, count)| {
        (0..count).map(move |i| (run, if run == "c" { run.into() } else { format!("{run}{i}") }))
    })
}

/// What an operand is when it is left out.
pub(super) fn default(shape: DotShape, place: usize) -> &'static str {
    if place > shape.place_of_c() { "1" } else { "0" }
}

/// Takes the items that stand for whole runs, and gives the text that they hold for each operand.
/// Those are `a=...` and the like, and the unnamed ones unless there is one for every operand.
pub(super) fn take_runs(shape: DotShape, items: &mut Vec<&str>) -> Result<Vec<Option<String>>> {
    let unnamed = items.iter().filter(|item| super::split_name(item).is_none()).count();
    let (mut texts, mut given) = (Vec::new(), 0);
    for (side, (run, _, count)) in shape.runs().enumerate() {
        let named = items
            .iter()
            .position(|item| super::split_name(item).is_some_and(|(name, _)| name == run));
        let next = || items.iter().position(|item| super::split_name(item).is_none());
        let place = named.or_else(|| next().filter(|_| unnamed <= shape.runs().count()));
        let Some(item) = place.map(|place| items.remove(place)) else {
            texts.extend(vec![None; count]);
            continue;
        };
        let text = super::split_name(item).map_or(item, |(_, text)| text);
        texts.extend(
            spread(shape, side, count, text)
                .map_err(|error| error.at(format_args!("operand {run}")))?
                .into_iter()
                .map(Some),
        );
        given += usize::from(named.is_none());
    }
    if given < unnamed && unnamed != texts.len() {
        let message = format!(
            "{unnamed} operands are neither all {} nor whole lists, such as a=1:2:3 b=4:5:6 c=7",
            texts.len()
        );
        return Err(Error::new(ErrorKind::BadOperands, message));
    }
    Ok(texts)
}

/// A list is padded. A lone value fills every place, and a lone pattern is a register if one holds all.
fn spread(shape: DotShape, side: usize, count: usize, text: &str) -> Result<Vec<String>> {
    let register = shape.registers().and_then(|types| types.get(side).copied());
    if let (Some(kind), Ok(Literal::Bits(_))) = (register, Literal::parse(text)) {
        let bits = kind.parse(text)?;
        return Ok(kind
            .elements()
            .map(|(element, shift)| format!("{:#x}", bits >> shift & element.mask()))
            .collect());
    }
    let mut values: Vec<_> = text.split(':').map(String::from).collect();
    if values.len() > count {
        return Err(bad_number(
            text,
            format_args!("has {} values, but there is room for {count}", values.len()),
        ));
    }
    let padding = match (values.len(), side) {
        (1, _) => text,
        (_, ..3) => "0",
        _ => "1",
    };
    values.resize(count, padding.into());
    Ok(values)
}

/// The true sum.
pub(super) fn formula(shape: DotShape) -> Formula {
    let apply = |name, arguments| {
        Formula::Apply(Function::named(name).expect("it is a function"), arguments)
    };
    let factor = |side, k| match shape.places(side, k) {
        (place, None) => Formula::Operand(place),
        (place, Some(scale)) => {
            apply("mul", vec![Formula::Operand(place), apply("abs", vec![Formula::Operand(scale)])])
        }
    };
    (0..shape.length).fold(Formula::Operand(shape.place_of_c()), |sum, k| {
        apply("fma", vec![factor(0, k), factor(1, k), sum])
    })
}
