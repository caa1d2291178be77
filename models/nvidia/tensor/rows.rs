//! Which matrix instructions exist, on which chips, and what each one's step is. For given formats,
//! the last one listed is the one that libraries prefer.

use std::ops::RangeInclusive;

use Path::*;

use super::Target;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Path {
    /// So many bits of each side in a step, and so many bits kept below the largest exponent.
    Core { width: usize, kept_bits: i32 },
    /// fp8, as two steps of f16.
    Widened,
    /// fp4, with each 16 products added exactly and then scaled.
    Grouped,
    /// Fused multiply-adds, with k ascending.
    Chained,
    /// No tensor core has it: ptxas calls a routine of ordinary instructions in f32.
    Routine,
}

pub(super) struct Row {
    pub chips: RangeInclusive<u32>,
    /// Which targets of those chips have it.
    pub is_on: fn(Target) -> bool,
    pub names: &'static str,
    pub path: Path,
}

const fn row(chips: RangeInclusive<u32>, path: Path, names: &'static str) -> Row {
    Row { chips, is_on: |_| true, names, path }
}

/// Only the targets that end in `a` or `f` have it.
const fn specific(chips: RangeInclusive<u32>, path: Path, names: &'static str) -> Row {
    Row { chips, is_on: |target| target.specific, names, path }
}

/// Only the targets that end in `a` have it.
const fn of_one_chip(chips: RangeInclusive<u32>, path: Path, names: &'static str) -> Row {
    Row { chips, is_on: |target| target.is_of_one_chip, names, path }
}

const VOLTA: Path = Core { width: 64, kept_bits: 23 };
const AMPERE: Path = Core { width: 128, kept_bits: 24 };
const ADA_FP8: Path = Core { width: 128, kept_bits: 13 };
const HOPPER: Path = Core { width: 256, kept_bits: 25 };
const HOPPER_FP8: Path = Core { width: 256, kept_bits: 13 };

const M8N8K4: &str = "MMA.m8n8k4.row.col.{f16.f16.f16.f16,f32.f16.f16.f32}";
const K8: &str = "MMA.m16n8k8.row.col.{f16.f16.f16.f16,f32.f16.f16.f32}";
const FROM_AMPERE: &str = "MMA.m16n8k16.row.col.{f16.f16.f16.f16,f32.f16.f16.f32} \
    MMA.m16n8k{8,16}.row.col.f32.bf16.bf16.f32 MMA.m16n8k{4,8}.row.col.f32.tf32.tf32.f32";
const FP8_K16: &str = "MMA.m16n8k16.row.col.f16.FP8.FP8.f16 MMA.m16n8k16.row.col.f32.FP8.FP8.f32";
const FP8_K32: &str = "MMA.m16n8k32.row.col.f16.FP8.FP8.f16 MMA.m16n8k32.row.col.f32.FP8.FP8.f32";
const SPARSE: &str = "SPARSE.m16n8k{16,32}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32} \
    SPARSE.m16n8k{8,16}.row.col.f32.tf32.tf32.f32";
const SPARSE_FP8: &str = "SPARSE.m16n8k64.row.col.f32.FP8.FP8.f32";

/// What the words in capitals stand for.
pub(super) const SHORTHAND: [(&str, &str); 7] = [
    ("WGSPARSE", "wgmma.mma_async.sp.sync.aligned"),
    ("SPARSE", "mma.sp::ordered_metadata.sync.aligned"),
    ("WGMMA", "wgmma.mma_async.sync.aligned"),
    ("MMA", "mma.sync.aligned"),
    ("TCGEN05", "tcgen05.mma{.sp,}.cta_group::1"),
    ("FP8", "{e4m3,e5m2}"),
    ("NARROW", "{e4m3,e5m2,e3m2,e2m3,e2m1}"),
];

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row(70..=72, VOLTA, M8N8K4),
    row(75..=75, AMPERE, M8N8K4),
    row(80..=121, Routine, M8N8K4),
    row(75..=89, AMPERE, K8),
    row(80..=89, AMPERE, FROM_AMPERE),
    row(89..=89, ADA_FP8, FP8_K16),
    row(89..=89, ADA_FP8, FP8_K32),
    row(90..=121, HOPPER, K8),
    row(90..=121, HOPPER, FROM_AMPERE),
    row(90..=110, Widened, FP8_K16),
    row(90..=110, Widened, FP8_K32),
    row(120..=121, HOPPER, FP8_K16),
    row(120..=121, HOPPER, FP8_K32),
    row(80..=121, Chained, "MMA.m8n8k4.row.col.{rz.,rm.,rp.,}f64.f64.f64.f64"),
    row(90..=121, Chained, "MMA.m16n8k{4,8,16}.row.col.{rz.,rm.,rp.,}f64.f64.f64.f64"),

    specific(90..=90, HOPPER, "WGMMA.m64n8k16.{f16.f16.f16,f32.f16.f16,f32.bf16.bf16} WGMMA.m64n8k8.f32.tf32.tf32"),
    specific(90..=90, HOPPER_FP8, "WGMMA.m64n8k32.{f16,f32}.FP8.FP8"),

    specific(100..=110, Widened, "MMA.m16n8k32.row.col.kind::f8f6f4.f16.FP8.FP8.f16 MMA.m16n8k32.row.col.kind::f8f6f4.f32.FP8.FP8.f32"),
    specific(100..=110, HOPPER, "TCGEN05.kind::f16.{f16.f16.f16,f32.f16.f16,f32.bf16.bf16} TCGEN05.kind::tf32.f32.tf32.tf32"),
    specific(100..=110, HOPPER, "TCGEN05.kind::f8f6f4.{f16,f32}.NARROW.NARROW"),
    specific(100..=110, HOPPER, "TCGEN05.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.NARROW.NARROW.ue8m0"),
    specific(100..=110, Grouped, "TCGEN05.kind::{mxf4,mxf4nvf4}.block_scale.scale_vec::2X.f32.e2m1.e2m1.ue8m0"),
    specific(100..=110, Grouped, "TCGEN05.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.ue4m3"),

    specific(120..=121, HOPPER, "MMA.m16n8k32.row.col.kind::f8f6f4.f16.NARROW.NARROW.f16"),
    specific(120..=121, HOPPER, "MMA.m16n8k32.row.col.kind::f8f6f4.f32.NARROW.NARROW.f32"),
    specific(120..=121, HOPPER, "MMA.m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.NARROW.NARROW.f32.ue8m0"),
    specific(120..=121, Grouped, "MMA.m16n8k64.row.col.kind::{mxf4,mxf4nvf4}.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0"),
    specific(120..=121, Grouped, "MMA.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3"),

    row(80..=89, AMPERE, SPARSE),
    row(90..=121, HOPPER, SPARSE),
    row(89..=89, ADA_FP8, SPARSE_FP8),
    row(90..=110, Widened, SPARSE_FP8),
    row(120..=121, HOPPER, SPARSE_FP8),
    specific(90..=90, HOPPER, "WGSPARSE.m64n8k32.{f16.f16.f16,f32.f16.f16,f32.bf16.bf16} WGSPARSE.m64n8k16.f32.tf32.tf32"),
    specific(90..=90, HOPPER_FP8, "WGSPARSE.m64n8k64.{f16,f32}.FP8.FP8"),
    specific(100..=110, Widened, "SPARSE.m16n8k64.row.col.kind::f8f6f4.f32.FP8.FP8.f32"),
    specific(120..=121, HOPPER, "SPARSE.m16n8k64.row.col.f16.FP8.FP8.f16"),
    specific(120..=121, HOPPER, "SPARSE.m16n8k64.row.col.kind::f8f6f4.f16.NARROW.NARROW.f16"),
    specific(120..=121, HOPPER, "SPARSE.m16n8k64.row.col.kind::f8f6f4.f32.NARROW.NARROW.f32"),
    specific(120..=121, HOPPER, "SPARSE.m16n8k64.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.NARROW.NARROW.f32.ue8m0"),
    of_one_chip(120..=121, Grouped, "SPARSE.m16n8k128.row.col.kind::{mxf4,mxf4nvf4}.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0"),
    of_one_chip(120..=121, Grouped, "SPARSE.m16n8k128.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3"),
];
