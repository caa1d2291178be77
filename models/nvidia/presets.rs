//! What PyTorch's calls were seen to do on an H200.

use crate::{
    Error,
    Format::{self, Bf16, F16, F32},
    Matmul, Result, Rounding,
};

/// The name, the instruction, the products between promotions, and the result's format.
const PRESETS: [(&str, &str, Option<usize>, Format); 6] = [
    ("torch-bf16", "wgmma.m64n8k16.f32.bf16", None, Bf16),
    ("torch-bf16-f32", "wgmma.m64n8k16.f32.bf16", None, F32),
    ("torch-f16", "wgmma.m64n8k16.f32.f16", None, F16),
    ("torch-tf32", "wgmma.m64n8k8.f32.tf32", None, F32),
    ("torch-e4m3", "wgmma.m64n8k32.f32.e4m3", Some(128), F32),
    ("torch-e4m3-fast", "wgmma.m64n8k32.f32.e4m3", None, F32),
];

impl Matmul {
    /// The names that [`Self::preset`] takes.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|(name, ..)| *name)
    }

    /// What a call of PyTorch 2.11 did on an H200, for 2048 x 512 times 512 x 2048. For other
    /// shapes, cuBLAS may choose another order.
    pub fn preset(name: &str) -> Result<Self> {
        let found =
            PRESETS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&name.replace('_', "-")));
        let &(_, instruction, promotion, output) =
            found.ok_or_else(|| Error::unknown("preset", name, Self::preset_names()))?;
        let mut matmul = Self::new(&crate::chip("sm_90a")?.instruction(instruction)?)?;
        if matmul.shape().a == Format::Tf32 {
            matmul = matmul.with_input_rounding(Rounding::NearestEven)?;
        }
        if let Some(products) = promotion {
            matmul = matmul.with_promotion(products)?;
        }
        Ok(matmul.with_output(output))
    }
}
