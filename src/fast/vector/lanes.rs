//! The loops that run a unit over many lanes.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::{
    Flags, Simd,
    format::{Bits, Word},
    simd::Prefetch,
    unit::{Inputs, Nans, Prefer, Unit},
};

/// A unit has so many slices of scratch.
pub(crate) const SPARES: usize = 5;

/// The most bytes that a unit is given in one slice.
pub(crate) const MOST_BYTES: usize = 1 << 15;

/// A long loop fetches ahead whenever it has done so many bytes of lanes.
const FETCHED_BYTES: usize = 1024;

/// What an input that is not connected holds.
pub(crate) fn zeros<W: Bits>(length: usize) -> &'static [W] {
    #[repr(align(64))]
    struct Lines([u64; MOST_BYTES / 8]);
    static ZEROS: Lines = Lines([0; _]);
    &cast_slice(&ZEROS.0)[..length]
}

/// What a vector path gives where it leaves a lane to [`Lanes::settle`]. It is a NaN of the host float.
#[inline(always)]
pub(crate) fn unsure<W: Bits>() -> W {
    !W::ZERO
}

/// How a slice call runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub simd: Simd,
    /// Without this, the flags that a vector path returns mean nothing.
    pub wants_flags: bool,
}

impl Settings {
    /// The lanes for one loop within a unit's vector path, which may read or write its scratch
    /// slices. Inputs that are not given are zeros, and there is no further scratch.
    #[inline(always)]
    pub fn lanes<'a, W: Bits>(self, inputs: &[&'a [W]], output: &'a mut [W]) -> Lanes<'a, W> {
        let input = |i: usize| inputs.get(i).copied().unwrap_or(zeros(output.len()));
        Lanes {
            inputs: [input(0), input(1), input(2), input(3)],
            output,
            spare: &mut [],
            settings: self,
        }
    }
}

/// A unit's inputs and its output, all of one length.
pub(crate) struct Lanes<'a, W> {
    pub inputs: Inputs<&'a [W]>,
    pub output: &'a mut [W],
    /// [`SPARES`] times that length.
    pub spare: &'a mut [W],
    pub settings: Settings,
}

impl<'a, W: Bits> Lanes<'a, W> {
    pub fn take_spare(&mut self) -> &'a mut [W] {
        self.spare.split_off_mut(..self.output.len()).expect("a slice is still spare")
    }

    /// Runs `map` in 32-bit lanes, which the inputs and the output must fit.
    pub fn in_32_bit_lanes(self, map: &dyn Fn(Lanes<u32>) -> Flags) -> Flags {
        let Self { inputs, output, spare, settings } = self;
        let (length, mut spare) = (output.len(), cast_slice_mut::<_, u32>(spare));
        if W::BITS == 32 {
            let (inputs, output) = (inputs.map(cast_slice), cast_slice_mut(output));
            return map(Lanes { inputs, output, spare, settings });
        }
        let mut take =
            || spare.split_off_mut(..length).expect("a 64-bit slice holds two 32-bit ones");
        let inputs = inputs.map(|wide| match std::ptr::eq(wide, zeros(length)) {
            true => zeros(length),
            false => resize(wide, take(), settings.simd),
        });
        let results = take();
        let flags = map(Lanes { inputs, output: results, spare, settings });
        resize(results, output, settings.simd);
        flags
    }

    pub fn by_definition(&mut self, unit: &(impl Unit + ?Sized)) -> Flags {
        self.one_by_one(|inputs, flags| unit.eval(inputs, flags))
    }

    /// Asks the definition for each output that is [`unsure`].
    pub fn settle(&mut self, unit: &impl Unit) -> Flags {
        const BLOCK: usize = 64;
        let (mut flags, mut start) = (Flags::NONE, 0);
        let is_unsure =
            |block: &[W]| block.iter().fold(W::ZERO, |most, x| most.max(*x)) == unsure();
        while let Some(sure) = self.settings.simd.run(
            #[inline(always)]
            || self.output[start..].chunks(BLOCK).position(is_unsure),
        ) {
            let first = start + sure * BLOCK;
            start = self.output.len().min(first + BLOCK);
            for i in first..start {
                if self.output[i] == unsure() {
                    self.output[i] =
                        W::cut(unit.eval(self.inputs.map(|input| input[i].into()), &mut flags));
                }
            }
        }
        flags
    }

    /// The bits that are set in any lane's `key`.
    #[inline(always)]
    pub fn union(&self, key: impl Fn(Inputs<W>) -> W) -> W {
        let [a, b, c, d] = self.inputs;
        self.settings.simd.run(
            #[inline(always)]
            move || {
                let mut union = W::ZERO;
                // Four zipped slices would leave a second exit in the loop, and that is not vectorised.
                let (b, c, d) = (&b[..a.len()], &c[..a.len()], &d[..a.len()]);
                for lane in 0..a.len() {
                    union = union | key([a[lane], b[lane], c[lane], d[lane]]);
                }
                union
            },
        )
    }

    pub fn one_by_one(&mut self, eval: impl Fn(Inputs, &mut Flags) -> u64) -> Flags {
        each_lane(self.inputs, self.output, &|inputs, _, flags| {
            W::cut(eval(inputs.map(W::into), flags))
        })
    }

    /// Replaces each output by `rule(inputs, output)`, in a loop that the compiler vectorises. For
    /// that, `rule` must be inlined, have no branches that depend on a lane, and own what it reads.
    #[inline(always)]
    pub fn each(&mut self, rule: impl Fn(Inputs<W>, W, &mut Flags) -> W) -> Flags {
        if W::BITS == 16 || !self.settings.wants_flags {
            return self.each_without_flags::<true>(rule);
        }
        let (inputs, output) = (self.inputs, &mut *self.output);
        self.settings.simd.run(
            #[inline(always)]
            move || each_lane_fetching(inputs, output, rule),
        )
    }

    /// As [`Self::each`], in a loop from which the compiler drops all work on flags. Only a `LONG`
    /// one has the time to fetch ahead.
    #[inline(always)]
    pub fn each_without_flags<const LONG: bool>(
        &mut self,
        rule: impl Fn(Inputs<W>, W, &mut Flags) -> W,
    ) -> Flags {
        let (inputs, output) = (self.inputs, &mut *self.output);
        self.settings.simd.run(
            #[inline(always)]
            move || {
                _ = if LONG {
                    each_lane_fetching(inputs, output, rule)
                } else {
                    each_lane(inputs, output, &rule)
                }
            },
        );
        Flags::NONE
    }
}

impl<W: Word> Lanes<'_, W> {
    pub fn has_nans(&self) -> bool {
        has_nans(self.output, self.settings)
    }

    /// Patches the NaNs, and says so, if under this rule they do not depend on the operands.
    pub fn patch_default_nans(&mut self, nans: Nans) -> bool {
        let default = W::cut(nans.default);
        let serves = nans.prefer == Prefer::Default && !self.settings.wants_flags;
        if serves {
            each!(self, |_, output| if W::HOST.is_nan(output) { default } else { output });
        }
        serves
    }

    /// Replaces each output that is a NaN of the host's float by `nan(inputs)`.
    #[inline(always)]
    pub fn patch_nans(&mut self, nan: impl Fn(Inputs<W>, &mut Flags) -> W) -> Flags {
        self.each(
            #[inline(always)]
            move |inputs, output, flags| {
                let (marked, mut raised) = (W::HOST.is_nan(output), Flags::NONE);
                let nan = nan(inputs, &mut raised);
                flags.raise_if(marked, raised);
                if marked { nan } else { output }
            },
        )
    }
}

/// Runs `|inputs| result`, or `|inputs, output| result`, in each lane, and raises no flag. Put
/// `long` first for a dozen operations or more.
macro_rules! each {
    (long $($rest:tt)*) => { $crate::fast::vector::each!(@true $($rest)*) };
    (@$long:literal $lanes:expr, |$inputs:pat_param $(, $output:ident)?| $result:expr) => {
        $lanes.each_without_flags::<$long>(#[inline(always)] move |$inputs, _output, _| { $(let $output = _output;)? $result })
    };
    ($($all:tt)*) => { $crate::fast::vector::each!(@false $($all)*) };
}
pub(crate) use each;

/// Whether any lane is a NaN of the host's float.
pub(in crate::fast) fn has_nans<W: Word>(lanes: &[W], settings: Settings) -> bool {
    let union = settings.simd.run(
        #[inline(always)]
        || lanes.iter().fold(W::ZERO, |union, x| union | W::HOST.nan_in_top_bit(*x)),
    );
    W::HOST.is_negative(union)
}

fn resize<'a, From: Bits, To: Bits>(from: &[From], to: &'a mut [To], simd: Simd) -> &'a [To] {
    simd.run(
        #[inline(always)]
        || to.iter_mut().zip(from).for_each(|(to, from)| *to = To::cut((*from).into())),
    );
    to
}

#[inline(always)]
fn each_lane_fetching<W: Bits>(
    inputs: Inputs<&[W]>,
    output: &mut [W],
    rule: impl Fn(Inputs<W>, W, &mut Flags) -> W,
) -> Flags {
    let (mut ahead, mut flags, mut start) = (Prefetch::take(), Flags::NONE, 0);
    let block = if ahead.is_some() { FETCHED_BYTES / size_of::<W>() } else { output.len().max(1) };
    for output in output.chunks_mut(block) {
        if let Some(ahead) = &mut ahead {
            ahead.advance(block);
        }
        let [a, b, c, d] = inputs;
        flags |= each_lane([&a[start..], &b[start..], &c[start..], &d[start..]], output, &rule);
        start += block;
    }
    flags
}

#[inline(always)]
fn each_lane<W: Bits>(
    [a, b, c, d]: Inputs<&[W]>,
    output: &mut [W],
    rule: &impl Fn(Inputs<W>, W, &mut Flags) -> W,
) -> Flags {
    // Where the compiler sees a rule keep its output, it stores under a mask, which AMD's processors
    // do several times more slowly.
    let (mut all, hidden_zero) = (Flags::NONE, std::hint::black_box(W::ZERO));
    for ((((output, a), b), c), d) in output.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        let mut flags = Flags::NONE;
        *output = rule([*a, *b, *c, *d], *output ^ hidden_zero, &mut flags);
        all |= flags;
    }
    all
}
