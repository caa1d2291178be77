//! `matmul`.

use std::path::{Path, PathBuf};

use crate::{Chip, Cpu, Format, Matmul, Matrix, Rounding, files::Npy, query::Progress};
use clap::Args;

use super::{
    Result,
    output::{bar, print, refuse_overwriting, say, warn_of_stand_in},
};

#[derive(Args)]
pub struct Arguments {
    /// The M x K matrix
    #[arg(value_name = "A.npy")]
    a: PathBuf,
    /// The K x N matrix
    #[arg(value_name = "B.npy")]
    b: PathBuf,
    /// The M x N matrix that the sums start from
    #[arg(value_name = "C.npy")]
    c: Option<PathBuf>,
    /// A call of PyTorch on an H200: torch-bf16, torch-bf16-f32, torch-f16, torch-tf32, torch-e4m3
    /// or torch-e4m3-fast
    #[arg(long, conflicts_with_all = ["chip", "instruction", "format"], required_unless_present = "chip")]
    preset: Option<String>,
    /// The chip
    #[arg(long)]
    chip: Option<Chip>,
    /// Its matrix or dot instruction, or its fma in f32 or f64 [default: its widest for the formats of A and B]
    #[arg(long, value_name = "OP", conflicts_with = "format")]
    instruction: Option<String>,
    /// Choose the instruction for this format
    #[arg(long)]
    format: Option<Format>,
    /// The format of A and B, where their files do not name it [default: the instruction's]
    #[arg(long, value_name = "FORMAT")]
    stored: Option<Format>,
    /// Round A and B into the instruction's formats: nearest-even, nearest-away, toward-zero, up or down
    #[arg(long, value_name = "ROUNDING")]
    round_inputs: Option<Rounding>,
    /// Add the sum to a total in f32, and start again from zero, after every N products
    #[arg(long, value_name = "N")]
    promote: Option<usize>,
    /// Cut K into N parts, and add their sums in f32
    #[arg(long, value_name = "N", default_value_t = 1)]
    split_k: usize,
    /// Round the result into this format
    #[arg(long, value_name = "FORMAT")]
    output_format: Option<Format>,
    /// The block scales of A and of B
    #[arg(long, num_args = 2, allow_hyphen_values = true, value_names = ["SA.npy", "SB.npy"])]
    scales: Vec<PathBuf>,
    /// B and its scales are stored as N x K, as weights usually are
    #[arg(long)]
    transpose_b: bool,
    /// Write the result into this .npy file [default: print its values]
    #[arg(short, long, value_name = "D.npy")]
    output: Option<PathBuf>,
}

struct File<'a>(&'a Path, Npy);

impl<'a> File<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        Ok(Self(path, Npy::read(path)?))
    }

    fn matrix(&self, format: Format) -> Result<Matrix<'_>> {
        let Self(path, npy) = self;
        let matrix = npy.matrix(format).map_err(|error| format!("{}: {error}", path.display()))?;
        if npy.format().is_none() {
            say(format_args!("{} does not name its type, and is read as {format}", path.display()));
        }
        Ok(matrix)
    }
}

pub fn run(arguments: Arguments, cpu: Cpu) -> Result {
    if let Some(output) = &arguments.output {
        let inputs = [&arguments.a, &arguments.b].into_iter().chain(&arguments.c);
        refuse_overwriting(output, inputs.chain(&arguments.scales))?;
    }
    let files = [File::read(&arguments.a)?, File::read(&arguments.b)?];
    let (matmul, c) =
        (arguments.matmul(&files)?, arguments.c.as_deref().map(File::read).transpose()?);
    let scales =
        arguments.scales.iter().map(|path| File::read(path)).collect::<Result<Vec<_>>>()?;
    let shape = matmul.shape();
    let side = |i: usize, format| -> Result<_> {
        let (matrix, scale_format) = (
            files[i].matrix(arguments.stored.unwrap_or(format))?,
            shape.scales.map_or(Format::E8M0, |(format, _)| format),
        );
        Ok(match scales.get(i) {
            Some(scales) => matrix.with_scales(scales.matrix(scale_format)?),
            None => matrix,
        })
    };
    let (a, b) = (side(0, shape.a)?, side(1, shape.b)?);
    let b = if arguments.transpose_b { b.transposed() } else { b };
    let c = c.as_ref().map(|c| c.matrix(shape.sum)).transpose()?;
    let (instruction, show) = (matmul.instruction(), bar());
    let product = Npy::product_with_progress(&matmul, cpu, [&a, &b], c.as_ref(), move |done| {
        show(Progress { done: (done * 1000.0) as usize, total: 1000, current: instruction.name() });
        true
    })?;
    say(format_args!("{instruction} ({})", instruction.evidence()));
    warn_of_stand_in(instruction);
    arguments.output.map_or_else(|| print(&product), |path| Ok(product.write(&path)?))
}

impl Arguments {
    fn matmul(&self, [a, b]: &[File; 2]) -> Result<Matmul> {
        let format = |File(path, npy): &File| {
            let unknown = || {
                format!(
                    "{}: its type has no name: give --stored, --format or --instruction",
                    path.display()
                )
            };
            self.format.or(npy.format()).or(self.stored).ok_or_else(unknown)
        };
        let mut matmul = match (self.chip, &self.instruction) {
            (Some(chip), Some(name)) => Matmul::new(&chip.instruction(name)?)?,
            (Some(chip), None) => Matmul::for_formats(chip, format(a)?, format(b)?)?,
            (None, _) => Matmul::preset(self.preset.as_deref().unwrap_or_default())?,
        };
        if let Some(rounding) = self.round_inputs {
            matmul = matmul.with_input_rounding(rounding)?;
        }
        if let Some(products) = self.promote {
            matmul = matmul.with_promotion(products)?;
        }
        let output = self.output_format.unwrap_or(matmul.output());
        Ok(matmul.with_split_k(self.split_k)?.with_output(output))
    }
}
