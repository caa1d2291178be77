//! Every neutral operation and cast, on every chip, differs from `ieee` only for a stated reason.

use std::collections::{BTreeMap, BTreeSet};

use gpufloat::{
    Chip, Class, Cpu, Evidence, Float, Format, Type, Vendor, chip,
    program::{Options, Program},
};

use crate::command::json;

const VALUES: &str = "0 1 0.3 0.5 1.5 2.5 7 255.5 465 70000 3e9 1e19 1e39 1e-8 1e-40 inf nan";

/// Those that every chip should round correctly, or not at all. The others are approximate.
const OPERATIONS: &str =
    "add sub mul div fma sqrt neg abs copysign min max clamp floor ceil trunc round rint fract";

fn specials(kind: Type) -> Vec<u64> {
    let texts = VALUES.split(' ').flat_map(|value| [value.into(), format!("-{value}")]);
    let mut all = BTreeSet::from_iter(texts.filter_map(|text: String| kind.parse(&text).ok()));
    let top = 1 << (kind.bits() - 1);
    all.extend([top, top - 1, top | (top - 1)]);
    if let Some(format) = kind.format() {
        all.extend([1, format.max_finite().bits(), (-format.max_finite()).bits()]);
        all.extend(format.infinity().map(|infinity| infinity.bits() + 1));
    }
    // A tf32 with bits in its padding is no value of its own.
    all.into_iter().filter(|bits| kind != Type::Float(Format::Tf32) || bits & 0x1fff == 0).collect()
}

/// Every combination, as a column for each operand.
fn crossed(kinds: &[Type]) -> Vec<Vec<u64>> {
    let few = |kind: &Type| specials(*kind).into_iter().step_by(kinds.len().div_ceil(2)).collect();
    let lists: Vec<Vec<u64>> = kinds.iter().map(few).collect();
    let (total, mut period) = (lists.iter().map(Vec::len).product::<usize>(), 1);
    let column = |list: &Vec<u64>| {
        let column = Vec::from_iter((0..total).map(|i| list[i / period % list.len()]));
        period *= list.len();
        column
    };
    lists.iter().map(column).collect()
}

/// One case on which a chip differs from `ieee`.
struct Difference<'a> {
    program: &'a Program,
    operation: &'a str,
    operands: Vec<(Type, u64)>,
    result: Type,
    ours: u64,
    ieees: u64,
}

fn number((kind, bits): (Type, u64)) -> f64 {
    kind.value(bits).parse().unwrap()
}

impl Difference<'_> {
    /// As `docs/programs.md` lists them.
    fn reason(&self) -> Option<&'static str> {
        let (chip, operation) = (self.program.chip(), self.operation);
        let (vendor, listing) = (chip.vendor(), self.program.listing().join(" "));
        let [ours, ieees] = [self.ours, self.ieees].map(|bits| number((self.result, bits)));
        let operands = Vec::from_iter(self.operands.iter().copied().map(number));
        let (a, has_nan) = (operands[0], operands.iter().any(|x| x.is_nan()));
        let is_signalling = |&(kind, bits): &(Type, u64)| {
            kind.format().is_some_and(|format| {
                Float::from_bits(format, bits).unwrap().class() == Class::SignallingNan
            })
        };
        let to = self.result.format();
        let largest = to.map_or(0.0, |to| number((self.result, to.max_finite().bits())));
        let chooses = ["min", "max", "clamp"].contains(&operation);
        let reasons = [
            ("The bits of a NaN", ours.is_nan() && ieees.is_nan()),
            ("A NaN into an integer", to.is_none() && has_nan),
            ("x86's integers", vendor == Vendor::Cpu && to.is_none() && listing.contains("cvtt")),
            ("x86's min and max", chip.name() == "x86" && chooses && (has_nan || ours == ieees)),
            ("A signalling NaN in min and max", chooses && self.operands.iter().any(is_signalling)),
            (
                "NVIDIA's saturating casts",
                listing.contains("satfinite")
                    && to.unwrap().bits() <= 8
                    && a.abs() > largest
                    && ours.abs() == largest,
            ),
            ("fma by way of f32", operation == "fma" && self.program.listing().len() > 1),
            ("AMD's fract", operation == "fract" && vendor == Vendor::Amd && ieees == 1.0),
            ("floor on gfx600", listing == "seq_floor_f64" && (-1e-16..0.0).contains(&a)),
            (
                "NVIDIA's tf32",
                listing.contains("cvt.rna.tf32") && (has_nan || is_tie(self.operands[0])),
            ),
        ];
        reasons.into_iter().find(|(_, applies)| *applies).map(|(reason, _)| reason)
    }
}

fn is_tie(operand: (Type, u64)) -> bool {
    (number(operand) as f32).to_bits() & 0x1fff == 0x1000
}

#[test]
fn each_difference_from_ieee_has_a_stated_reason() {
    let integers = ["s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64"].map(String::from);
    let types = Vec::from_iter(Format::ALL.iter().map(Format::to_string).chain(integers));
    let floats = ["f16", "bf16", "f32", "f64"];
    let operations = OPERATIONS.split(' ').flat_map(|name| floats.map(|kind| (name, kind)));
    let casts = types.iter().flat_map(|to| types.iter().map(move |from| (&**to, &**from)));
    let (cpu, mut used, mut unexplained) =
        (Cpu::detect().unwrap(), BTreeSet::new(), BTreeMap::new());
    for (operation, kind) in operations.chain(casts) {
        let mut options = Options::default();
        // What a vendor's compiler makes of an operation that the chip lacks is tested with its library.
        (options.types, options.compiler) = (Some(kind.into()), Some("none".into()));
        let compile = |chip: Chip| {
            // Or the oldest of AMD's chips would flush, as they do under HIP.
            let mut options = options.clone();
            options.mode = (chip.vendor() == gpufloat::Vendor::Amd).then(|| "compute".into());
            Program::new(chip, &operation.parse().unwrap(), &options)
        };
        let Ok(reference) = compile(chip("ieee").unwrap()) else { continue };
        let (kinds, result) =
            (reference.instruction().operands(), reference.instruction().results()[0]);
        let columns = crossed(kinds);
        let expected = cpu.map_bits(reference.instruction(), &columns).unwrap().remove(0);
        for chip in Chip::all().filter(|chip| chip.is_fullest_target()) {
            let program = &compile(chip).unwrap();
            let results = cpu.map_bits(program.instruction(), &columns).unwrap().remove(0);
            for (case, (&ours, &ieees)) in results.iter().zip(&expected).enumerate() {
                let operands =
                    kinds.iter().zip(&columns).map(|(kind, column)| (*kind, column[case]));
                if ours == ieees {
                    continue;
                }
                let operands = operands.collect();
                let difference = Difference { program, operation, operands, result, ours, ieees };
                match difference.reason() {
                    Some(reason) => drop(used.insert(reason)),
                    None => {
                        let operands = Vec::from_iter(
                            difference.operands.iter().map(|(kind, bits)| kind.value(*bits)),
                        );
                        let (ours, ieees) = (result.value(ours), result.value(ieees));
                        let key =
                            format!("{operation} of {kind}, as {}", program.listing().join(" "));
                        unexplained
                            .entry(key)
                            .or_insert(format!("{chip}: {operands:?} gives {ours}, not {ieees}"));
                    }
                }
            }
        }
    }
    assert!(unexplained.is_empty(), "{unexplained:#?}");
    let manual = include_str!("../../docs/programs.md");
    assert!(used.iter().all(|reason| manual.contains(&format!("| {reason} |"))), "{used:?}");
}

#[test]
fn bf16_keeps_its_infinity_where_cuda_casts_in_software() {
    for (operand, bits) in [("inf", "0x7f80"), ("-3.4e38", "0xff80"), ("nan", "0x7fff")] {
        assert_eq!(json(&format!("eval 'bf16(x)' x={operand} --chip T4"))[0]["bits"], bits);
    }
}

#[test]
fn a_change_of_sign_is_never_a_stand_in() {
    for chip in Chip::all() {
        for (text, kind) in [("abs(x)", "f32"), ("-x", "f32"), ("-x", "f64"), ("copysign", "f64")] {
            let mut options = Options::default();
            options.types = Some(kind.into());
            let program = Program::new(chip, &text.parse().unwrap(), &options).unwrap();
            assert_ne!(program.instruction().evidence(), Evidence::Bounded, "{text} on {chip}");
        }
    }
}
