fn main() -> gpufloat::Result<()> {
    let source = "x / y".parse()?;
    let chips = "gfx942".parse()?;
    let mut options = gpufloat::program::Options::default();
    options.mode = Some("ieee=0".into());
    options.types = Some("f32".into());
    options.contract = Some(false);
    options.ftz = true;
    options.division = "fast".parse()?;
    let report = gpufloat::query::eval(&source, &["x=1", "y=1"], &chips, &options)?;
    print!("{report}");
    Ok(())
}
