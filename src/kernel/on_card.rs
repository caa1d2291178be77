//! The same launch on the model and on a real card.

use super::{
    Argument, Comparison, Form, Kernel, Launch, Report,
    argument::Given,
    comparison::{Run, run_on_copies},
};
use crate::{
    Cpu, Error, ErrorKind, Evidence, Result,
    gpu::{Card, Gpu},
    query::Progress,
};

fn unsupported(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

impl Kernel {
    /// As [`compare`](super::compare), of the model and a card of its chip. A card has no history, so there is no
    /// parting. The model runs first, and a launch in which it finds a fault never reaches the card.
    pub fn compare_with_card(
        &self,
        gpu: &Gpu,
        cpu: Cpu,
        launch: &Launch,
        arguments: &[Argument],
        goes_on: impl Fn(Progress) -> bool + Sync,
    ) -> Result<Comparison> {
        gpu.card().check_is(self.chip)?;
        if arguments.iter().any(|argument| argument.map.is_some())
            || self.parameters.iter().any(|parameter| parameter.placed.asks_for_shared)
        {
            return Err(unsupported(
                "a tensor map or a `__local` parameter cannot be passed to a card",
            ));
        }
        let model = run_on_copies(cpu, (self, launch), arguments, None, &goes_on)?;
        let outputs = self.run_on_card(gpu, launch, arguments)?;
        let card = (report_of_card(gpu.card(), &model, arguments, &outputs), outputs);
        Ok(Comparison::of_runs(["model", "card"], arguments, [model, card]).0)
    }

    /// The model has accepted the arguments.
    fn run_on_card(
        &self,
        gpu: &Gpu,
        launch: &Launch,
        arguments: &[Argument],
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let module = gpu.load(match &self.form {
            // The driver makes its own choices, which puts our guesses to the test. It cannot be told not to fuse.
            Form::Ptx(ptx) if ptx.contracts => &ptx.entry.text,
            Form::Assembly { is_mode_changed: true, .. } => {
                return Err(unsupported(
                    "on a card, a kernel starts with the MODE of its descriptor",
                ));
            }
            _ => self.explicit_ptx(),
        })?;
        let (mut memories, mut addresses) = (Vec::new(), Vec::new());
        for argument in arguments {
            let bytes = match &argument.given {
                Given::Value(kind, bits) => &bits.to_le_bytes()[..kind.size()],
                _ => argument.bytes().unwrap_or_default(),
            };
            addresses.push(match &argument.variable {
                Some(name) => module.variable(self.variable(name)?.name())?,
                None => memories.push_mut(gpu.context.allocate(bytes.len())?).address,
            });
            if !bytes.is_empty() {
                gpu.context.write(addresses[addresses.len() - 1], bytes)?;
            }
        }
        let mut given = arguments.iter().zip(&addresses).filter(|(it, _)| it.variable.is_none());
        let passed = Vec::from_iter(self.parameters.iter().map(|parameter| {
            let Some((argument, address)) = given.next() else { return vec![0; parameter.size()] };
            match (&argument.given, argument.bytes()) {
                (Given::Value(_, bits), _) => bits.to_le_bytes().into(),
                (Given::Within { argument, offset }, _) => {
                    (addresses[*argument] + *offset as u64).to_le_bytes().into()
                }
                (_, Some(_)) if parameter.may_be_pointer() => address.to_le_bytes().into(),
                (_, Some(bytes)) => bytes.into(),
                (_, None) => vec![0; parameter.size()],
            }
        }));
        let passed = Vec::from_iter(passed.iter().map(Vec::as_slice));
        // SAFETY: each parameter has its bytes, whose number the model has checked.
        unsafe {
            module.launch(&self.name, (launch.grid, launch.block, launch.shared as u32), &passed)
        }?;
        let output = |(argument, address): (&Argument, u64)| {
            let Given::Buffer(before) = &argument.given else { return Ok(None) };
            let mut bytes = vec![0; before.len()];
            if !bytes.is_empty() {
                gpu.context.read(address, &mut bytes)?;
            }
            Ok(Some(bytes))
        };
        arguments.iter().zip(addresses).map(output).collect()
    }
}

fn report_of_card(
    card: &Card,
    (of_model, _): &Run,
    arguments: &[Argument],
    outputs: &[Option<Vec<u8>>],
) -> Report {
    let mut report = Report {
        evidence: Evidence::Sampled,
        basis: format!("these are the results of {}, with {}", card.name, card.driver),
        notes: Vec::new(),
        births: None,
        history: None,
        ..of_model.clone()
    };
    for ((reading, argument), output) in report.arguments.iter_mut().zip(arguments).zip(outputs) {
        reading.is_written |=
            output.as_deref().is_some_and(|after| Some(after) != argument.bytes());
    }
    report
}
