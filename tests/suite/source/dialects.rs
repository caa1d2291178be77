//! C's operators, and the names of the standard library, NumPy, PyTorch and Triton.

use gpufloat::program::{Options, Program, Source};

use super::{compiled, first_difference, results};
use crate::{
    command::{json, refuses},
    common::columns,
    kernels::triton,
};

#[test]
fn comparisons_and_logic_are_what_rust_computes() {
    type OnHost = fn(f32, f32) -> f32;
    let expressions: [(&str, OnHost); 6] = [
        ("a < b ? a:b", |a, b| if a < b { a } else { b }),
        ("a >= b && b != 0 ? a : a == b || !a ? 1 : b", |a, b| {
            if a >= b && b != 0.0 {
                a
            } else if a == b || a == 0.0 {
                1.0
            } else {
                b
            }
        }),
        ("(a > 0) + (float)(b <= a) * 2", |a, b| f32::from(a > 0.0) + f32::from(b <= a) * 2.0),
        ("isnan(a) + 2*isinf(b) + 4*isfinite(a) + 8*signbit(b)", |a, b| {
            f32::from(
                u8::from(a.is_nan())
                    + 2 * u8::from(b.is_infinite())
                    + 4 * u8::from(a.is_finite())
                    + 8 * u8::from(b.is_sign_negative()),
            )
        }),
        ("std::min(a, b)", |a, b| if b < a { b } else { a }),
        ("np.where(a > b, a, b)", |a, b| if a > b { a } else { b }),
    ];
    for (text, host) in expressions {
        for chip in ["ieee", "h100", "mi300x", "x86", "arm"] {
            let program = compiled(chip, text, &Options::default());
            let inputs = columns(program.instruction(), 2000);
            for (case, ours) in results(program.instruction(), &inputs).into_iter().enumerate() {
                let [a, b] = [0, 1].map(|place| f32::from_bits(inputs[place][case] as u32));
                assert_eq!(ours as u32, host(a, b).to_bits(), "{text} of {a} and {b} on {chip}");
            }
        }
    }
}

#[test]
fn source_is_read_as_its_owner_reads_it() {
    for (question, field, value) in [
        ("'(half)x * (__half)y;' 0.1 3", "type", "f16"),
        ("'(unsigned int)-x' -3.7", "value", "3"),
        ("'static_cast<double>(x) + (int32_t)x' 1.5", "value", "2.5"),
        ("'(unsigned char)x' 300", "value", "44"),
        ("'(short)x' 40000", "value", "-25536"),
        ("'(double)x * 0.1f' 1", "value", "0.10000000149011612"),
        ("'std::fmax(x, 2)' 1", "type", "f64"),
        ("'std::fmax(x, 2.0f) + ::fabsf(x)' 1", "type", "f32"),
        (&format!("'x + {}1.0{}' 1", "np.square(".repeat(30), ")".repeat(30)), "value", "2.0"),
        ("'(x) - (y)' 3 1", "value", "2.0"),
        ("'x < 1' 0.5", "type", "pred"),
        ("'n == 16777217' 16777216 --type s32", "value", "0"),
        ("'np.float16(x) * np.pi' 1", "value", "3.140625"),
        // pytorch/pytorch 191495.
        ("'torch.abs(x) / 13.0' 169", "value", "13.000001"),
        ("'torch.abs(x) * y + z' 0.1 10 -1", "value", "0.0"),
        ("'torch.abs(x) * 0.1' 3 --type f16", "value", "0.300048828125"),
        ("'abs(x) * 0.1' 3 --type f16", "value", "0.2998046875"),
        ("'torch.maximum(x, y)' nan 1", "value", "nan"),
        ("'torch.div(x, 13.0)' 169", "value", "13.000001"),
        // Outside arithmetic, a number is rounded to the tensor's type.
        ("'torch.abs(x) == 0.1' 0.1 --type bf16", "value", "1"),
        ("'torch.fmod(x, 0.1)' 1 --type bf16", "value", "0.09912109375"),
        // A cube is rounded twice; once would give 1.125.
        ("'torch.pow(x, 3)' 1.0390625 --type bf16", "value", "1.1171875"),
        ("'torch.pow(x, -2)' 4", "value", "0.0625"),
        ("'torch.nn.functional.relu(x)' -3", "value", "0.0"),
        ("'torch.maximum(x, y)' 0x7fc1 1 --type bf16", "bits", "0x7fc1"),
        ("'tl.abs(x) / y' 4.6875 0.9375", "value", "5.0000005"),
    ] {
        assert_eq!(json(&format!("eval {question} --chip h100"))[0][field], value, "{question}");
    }
    assert_eq!(
        json("eval 'x*0.3 == x*0.1*3 ? 1/x : 0' 4 --chip ieee")[0]["exact"]["value"],
        "0.25"
    );
    assert_eq!(json("eval 'x == 0.1f' 0.1")[0]["exact"]["ulps"], 0.0);
    assert!(json("eval 'x > 0.1' 2")[0]["notes"].to_string().contains("double"));
    assert!(json("eval 'sqrtf(x) * 0.1' 2")[0]["notes"].to_string().contains("double"));
    for (question, cause) in [
        ("'np.exp(x)' 1", "NumPy runs on the CPU"),
        ("'torch.digamma(x)' 1", "not modelled"),
        ("'tl.exp(torch.exp(x))' 1", "only one"),
        ("'tl.exp(x)' 1 --chip mi300x", "NVIDIA's chips"),
        ("'std::exp(x)' 1 --type f16", "takes no f16"),
        ("'0 < x < 1' 2", "&&"),
        ("'(int)x / (int)y' 7 2", "on integers"),
        ("'n % 2' 3 --type s32", "on floats"),
        ("'x ? 1' 2", "expected `:`"),
        (&format!("'{}x' 1", "x?x:".repeat(40)), "32 deep"),
    ] {
        refuses(&format!("eval {question}"), "", &[cause]);
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_standard_librarys_names_are_cudas() {
    for (ours, theirs) in [
        ("std::exp(x)", "expf(x)"),
        ("std::pow(x, y)", "powf(x, y)"),
        ("torch.sigmoid(x)", "1 / (1 + expf(-x))"),
    ] {
        let [ours, theirs] = [ours, theirs].map(|text| compiled("h100", text, &Options::default()));
        assert_eq!(
            first_difference(
                ours.instruction(),
                theirs.instruction(),
                &columns(ours.instruction(), 2000)
            ),
            None
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn tritons_names_give_the_bits_of_tritons_own_code() {
    let texts = "tl.exp(a); tl.exp2(a); tl.log(a); tl.log2(a); tl.cos(a); tl.sqrt(a); tl.rsqrt(a); tl.sqrt_rn(a); tl.floor(a); tl.ceil(a); \
        tl.sigmoid(a); tl.abs(a); tl.fdiv(a, b); tl.div_rn(a, b); tl.minimum(a, b); tl.maximum(a, b); tl.clamp(a, b, 3.0); tl.fma(a, b, a); \
        tl.abs(a) % b; tl.abs(a) / b; a * tl.sigmoid(a); tl.where(a > b, a * b - 1.0, a / 3.0); tl.exp(a) * b - a";
    let texts = Vec::from_iter(texts.split("; "));
    let kernels = triton::elementwise(&texts);
    let mut wrong = Vec::new();
    for (text, ptx) in texts.iter().zip(kernels) {
        let ours = compiled("sm_90a", text, &Options::default());
        let theirs =
            Program::new(ours.chip(), &Source::ptx(&ptx, None).unwrap(), &Options::default())
                .unwrap();
        wrong.extend(first_difference(
            ours.instruction(),
            theirs.instruction(),
            &columns(ours.instruction(), 5000),
        ));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
