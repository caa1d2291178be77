fn main() -> gpufloat::Result<()> {
    let chip = gpufloat::chip("gfx1100")?;
    let mut alu = gpufloat::Alu::new(chip)?;
    let run = |mode: &str, source: &str, operands: &[&str]| {
        let mut options = gpufloat::program::Options::default();
        options.mode = Some(mode.into());
        let program = gpufloat::program::Program::new(chip, &source.parse()?, &options)?;
        program.instruction().eval_bits(&program.parse_operands(operands)?).map(|it| it.flags)
    };
    alu.raise_flags(run("0x3f0", "v_rcp_f32", &["0"])?);
    alu.clear_flags(gpufloat::Flags::ALL);
    alu.raise_flags(run("0x2f0", "v_add_f32", &["1", "1e-30"])?);
    alu.raise_flags(run("0x3f0", "1/0", &[""; 0])?);
    println!("{}", alu.flags());
    Ok(())
}
