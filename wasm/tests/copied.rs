//! What the playground copies as Rust compiles and runs. Its own tests hold it to these files.

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() -> gpufloat::Result<()> {
            mod program {
                include!(concat!("../../web/tests/copied/", stringify!($name), ".rs"));
                pub const MAIN: fn() -> gpufloat::Result<()> = main;
            }
            program::MAIN()
        }
    )*};
}

programs!(error, evaluate, formats, kernel, wave);
