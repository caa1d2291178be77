fn main() -> gpufloat::Result<()> {
    let source = gpufloat::program::Source::ptx("// it's \"$(touch run)\" \\ ``` \u{202e}
/*
END
touch run
*/
.func (.param .f32 r) f$1(.param .f32 x) {
  .reg .f32 %f<3>; ld.param.f32 %f1, [x]; neg.f32 %f2, %f1; st.param.f32 [r], %f2; ret;
}", Some("f$1"))?;
    let chips = "sm_90a".parse()?;
    let options = gpufloat::program::Options::default();
    let report = gpufloat::query::eval(&source, &["p0=(1 + 2)/4"], &chips, &options)?;
    print!("{report}");
    Ok(())
}
