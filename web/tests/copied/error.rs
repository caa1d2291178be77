fn main() -> gpufloat::Result<()> {
    let source = "abs.f16".parse()?;
    let chips = "sm_90a".parse()?;
    let options = gpufloat::program::Options::default();
    let mut search = gpufloat::query::Search::default();
    search.ranges = ["a=1..=2"].map(String::from).into();
    search.samples = Some(131072);
    let (truth, cpu) = (Some("a"), gpufloat::Cpu::detect()?);
    let report = gpufloat::query::accuracy(&source, truth, &chips, &options, &search, cpu, |_| ())?;
    print!("{report}");
    Ok(())
}
