fn main() -> gpufloat::Result<()> {
    let chip = gpufloat::chip("gfx1100")?;
    let mut alu = gpufloat::Alu::new(chip)?;
    alu.set_mode(gpufloat::Mode::from_bits(0x3f0))?;
    alu.run_bits("v_rcp_f32", &chip.instruction("v_rcp_f32")?.parse_operands(&["0"])?)?;
    alu.clear_flags(gpufloat::Flags::ALL);
    alu.set_mode(gpufloat::Mode::from_bits(0x2f0))?;
    alu.run_bits("v_add_f32", &chip.instruction("v_add_f32")?.parse_operands(&["1", "1e-30"])?)?;
    println!("{}", alu.flags());
    Ok(())
}
