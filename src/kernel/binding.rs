//! Puts the arguments of a launch where the kernel looks for them.

use super::{Argument, Kernel, Launch, Parameter, Reading, argument::Given};
use crate::{
    Error, ErrorKind, Result,
    error::{Quoted, Visible},
    machine::{
        Buffer, Code, MAX_SHARED_BYTES, Placed, Region, Scope, Space, address_of, region_of,
    },
};

pub(super) struct Binding {
    /// The bytes of the code's own regions: the parameters, the constants and the global variables.
    own: Vec<Vec<u8>>,
    /// For each argument, the variable that it fills.
    variables: Vec<Option<Placed>>,
    /// One for each argument, and then for each pointer that was left out.
    pub readings: Vec<Reading>,
    pub notes: Vec<String>,
    /// The global variables that no argument gets back.
    unclaimed: Vec<Placed>,
    /// The variables that neither the module nor an argument gives a value.
    unset: Vec<Placed>,
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::BadOperands, message)
}

impl Kernel {
    /// Each argument gets a region after the code's own, which is empty unless it is a buffer.
    pub(super) fn bind(
        &self,
        code: &mut Code,
        arguments: &mut Vec<Argument>,
        launch: &Launch,
    ) -> Result<Binding> {
        let given = arguments.iter().filter(|argument| argument.variable.is_none()).count();
        let left_out = self
            .parameters
            .get(given..)
            .filter(|rest| rest.iter().all(|it| it.may_be_pointer() && !it.is_number));
        let left_out = left_out.ok_or_else(|| self.miscounted(given))?.len();
        arguments.extend((0..left_out).map(|_| Argument::null()));
        let mut own = Vec::from_iter(
            code.regions.iter_mut().map(|region| std::mem::take(&mut region.initial)),
        );
        own[Space::Parameters as usize].resize(code.regions[Space::Parameters as usize].size, 0);
        let mut binding = Binding {
            own,
            variables: Vec::new(),
            readings: Vec::new(),
            notes: Vec::new(),
            unclaimed: Vec::new(),
            unset: Vec::new(),
        };
        let mut parameters = self.parameters.iter().enumerate();
        for (index, argument) in arguments.iter().enumerate() {
            let (name, parameter) = match &argument.variable {
                Some(name) => (name.clone(), self.variable(name)?),
                None => parameters
                    .next()
                    .map(|(place, parameter)| (format!("p{place}"), parameter))
                    .expect("they were counted"),
            };
            let name = Visible(argument.label.as_ref().unwrap_or(&name)).to_string();
            let pass = |parameter: &_| passed(parameter, index, arguments, binding.own.len());
            let (mut bytes, mut value) = (argument.map.as_ref())
                .map_or_else(|| pass(parameter), |map| map.passed(parameter, pass))
                .map_err(|error| error.at(&name))?;
            if parameter.placed.asks_for_shared {
                (bytes, value) = more_shared(code, &bytes).map_err(|error| error.at(&name))?;
            }
            binding.own[region_of(parameter.placed.address)][parameter.placed.offset()..]
                [..bytes.len()]
                .copy_from_slice(&bytes);
            let is_pointed_to = parameter.may_be_pointer() || argument.map.is_some();
            let size = argument.bytes().filter(|_| is_pointed_to).map_or(0, <[u8]>::len);
            code.regions.push(Region { size, ..Region::empty(&name, Scope::Grid) });
            binding.variables.push(argument.variable.as_ref().map(|_| parameter.placed.clone()));
            binding.readings.push(Reading { name, value, is_written: false });
        }
        for (hidden, offset, bytes) in &self.linked.hidden {
            let bits = launch.number(*hidden, self.linked.static_shared, code).to_le_bytes();
            binding.own[Space::Parameters as usize][*offset..][..*bytes]
                .copy_from_slice(&bits[..*bytes]);
        }
        for Parameter { placed, .. } in &self.variables {
            let is_own = |variable: &Option<Placed>| {
                variable.as_ref().is_some_and(|it| it.address == placed.address)
            };
            let mut setters =
                arguments.iter().zip(&binding.variables).filter(|(_, variable)| is_own(variable));
            if !placed.is_initialised && setters.clone().next().is_none() {
                binding.unset.push(placed.clone());
            }
            if placed.space == Space::Global
                && !setters.any(|(argument, _)| matches!(argument.given, Given::Buffer(_)))
            {
                binding.unclaimed.push(placed.clone());
            }
        }
        Ok(binding)
    }

    fn miscounted(&self, given: usize) -> Error {
        let describe = |(place, parameter): (usize, &Parameter)| {
            let name = parameter
                .own_name
                .as_ref()
                .map_or(format!("p{place}"), |name| Visible(name).to_string());
            match parameter.kind() {
                _ if parameter.placed.is_pointer => format!("{name}: a pointer"),
                Some(kind) => format!("{name}: {kind}"),
                None => format!("{name}: {} bytes", parameter.size()),
            }
        };
        let wanted = Vec::from_iter(self.parameters.iter().enumerate().map(describe));
        refusal(format!(
            "the kernel takes {} arguments ({}), not {given}",
            wanted.len(),
            wanted.join(", ")
        ))
    }
}

/// OpenCL's `__local` parameter is given a size. This gives the address of so much more shared memory.
fn more_shared(code: &mut Code, size: &[u8]) -> Result<(Vec<u8>, String)> {
    let (region, size) =
        (&mut code.regions[Space::Shared as usize], crate::format::little_endian(size) as usize);
    let start = region.size.next_multiple_of(16);
    region.size = start.saturating_add(size);
    if region.size > MAX_SHARED_BYTES {
        return Err(refusal(format!(
            "a block has at most {MAX_SHARED_BYTES} bytes of shared memory"
        )));
    }
    Ok(((start as u32).to_le_bytes().into(), format!("{size} bytes of shared memory")))
}

/// The bytes that a parameter or a variable gets, and how a report shows them.
fn passed(
    parameter: &Parameter,
    index: usize,
    arguments: &[Argument],
    first_region: usize,
) -> Result<(Vec<u8>, String)> {
    let (argument, size) = (&arguments[index], parameter.size());
    let pointer = |index: usize, offset: usize| {
        (address_of(first_region + index) + offset as u64).to_le_bytes().into()
    };
    let is_variable = argument.variable.is_some();
    let wanted = parameter.kind().map_or(format!("{size} bytes"), |kind| kind.to_string());
    let mismatch =
        |given: String| Err(refusal(format!("the kernel takes {wanted} here, not {given}")));
    match (&argument.given, argument.bytes()) {
        (Given::Value(kind, bits), _) => {
            let is_alike = parameter.kind().is_none_or(|own| {
                own.format() == kind.format() || own.format().is_none() && kind.size() < 4
            });
            if kind.size() != size || !is_alike {
                return mismatch(kind.to_string());
            }
            Ok((bits.to_le_bytes()[..size].into(), format!("{} ({kind})", kind.value(*bits))))
        }
        (_, Some(bytes)) if parameter.may_be_pointer() => {
            Ok((pointer(index, 0), format!("a buffer of {} bytes", bytes.len())))
        }
        (_, Some(bytes))
            if bytes.len() == size && (parameter.placed.is_array || is_variable)
                || is_variable && bytes.len() < size =>
        {
            Ok((bytes.into(), format!("{} bytes", bytes.len())))
        }
        (_, Some(bytes)) => mismatch(format!("an array of {} bytes", bytes.len())),
        _ if !parameter.may_be_pointer() => mismatch("a pointer".into()),
        (Given::Within { argument, offset }, _) => {
            let target = arguments
                .get(*argument)
                .filter(|it| it.variable.is_none())
                .and_then(Argument::bytes);
            target.filter(|bytes| *offset <= bytes.len()).ok_or_else(|| {
                refusal(format!("argument {argument} is no buffer that reaches to byte {offset}"))
            })?;
            Ok((
                pointer(*argument, *offset),
                format!("a pointer to byte {offset} of argument {argument}"),
            ))
        }
        _ => Ok((vec![0; size], "null".into())),
    }
}

impl Binding {
    /// Where the kernel finds a buffer.
    pub fn region_of_argument(&self, place: usize) -> usize {
        self.variables[place]
            .as_ref()
            .map_or(self.own.len() + place, |placed| region_of(placed.address))
    }

    /// Gives `run` the memory of the grid, and afterwards sees what it wrote.
    pub fn lend<R>(
        &mut self,
        arguments: &mut [Argument],
        run: impl FnOnce(&mut [Buffer]) -> R,
    ) -> R {
        let own = self.own.iter_mut().enumerate().map(|(region, bytes)| {
            match region <= Space::Local as usize {
                true => Buffer::read_only(bytes),
                false => Buffer::new(bytes),
            }
        });
        let given = arguments.iter_mut().map(|argument| match &mut argument.given {
            Given::Buffer(bytes) => Buffer::new(bytes),
            Given::ReadOnly(bytes) => Buffer::read_only(bytes),
            _ => Buffer::read_only(&[]),
        });
        let mut buffers = Vec::from_iter(own.chain(given));
        let outcome = run(&mut buffers);
        let written = Vec::from_iter(buffers.into_iter().map(|buffer| buffer.is_written));
        for (index, (argument, reading)) in arguments.iter_mut().zip(&mut self.readings).enumerate()
        {
            reading.is_written = written[self.own.len() + index];
            if let (Some(placed), Given::Buffer(bytes)) =
                (&self.variables[index], &mut argument.given)
                && written[region_of(placed.address)]
            {
                bytes.copy_from_slice(&self.own[region_of(placed.address)][..bytes.len()]);
                reading.is_written = true;
            }
        }
        for placed in self.unset.iter().filter(|placed| !written[region_of(placed.address)]) {
            self.notes.push(format!(
                "Nothing sets the constant {}, so it reads as zeros.",
                Quoted(&placed.name)
            ));
        }
        for placed in self.unclaimed.iter().filter(|placed| written[region_of(placed.address)]) {
            self.notes.push(format!(
                "The kernel also wrote its variable {}. To keep that, set it to an array.",
                Quoted(&placed.name)
            ));
        }
        outcome
    }
}
