fn main() -> gpufloat::Result<()> {
    print!("{}", gpufloat::query::values("e4m3".parse()?)?);
    Ok(())
}
