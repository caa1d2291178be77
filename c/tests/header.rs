//! The header is what the source says. `UPDATE_DOCS=1` rewrites it.

use std::{fs, path::Path};

#[test]
fn the_header_is_fresh() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let (path, mut header) = (folder.join("include/gpufloat.h"), Vec::new());
    builder.generate().unwrap().write(&mut header);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &header).unwrap();
    }
    assert!(fs::read(path).unwrap() == header, "run the tests with UPDATE_DOCS=1");
}

#[test]
fn the_flags_are_the_librarys() {
    use gpufloat::Flags;
    use gpufloat_c::*;
    for (constant, flag) in [
        (GPUFLOAT_INVALID, Flags::INVALID),
        (GPUFLOAT_DENORMAL, Flags::DENORMAL),
        (GPUFLOAT_DIVIDE_BY_ZERO, Flags::DIVIDE_BY_ZERO),
        (GPUFLOAT_OVERFLOW, Flags::OVERFLOW),
        (GPUFLOAT_UNDERFLOW, Flags::UNDERFLOW),
        (GPUFLOAT_INEXACT, Flags::INEXACT),
        (GPUFLOAT_INTEGER_DIVIDE_BY_ZERO, Flags::INTEGER_DIVIDE_BY_ZERO),
    ] {
        assert_eq!(constant, u32::from(flag.bits()));
    }
}
