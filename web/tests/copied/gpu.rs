fn main() -> gpufloat::Result<()> {
    // Needs the feature `wgpu`.
    let (gpu, cpu) = (gpufloat::gpu::Wgpu::open()?, gpufloat::Cpu::detect()?);
    print!("{}", gpufloat::validate::survey(&gpu, cpu, &Default::default(), |_| ())?);
    Ok(())
}
