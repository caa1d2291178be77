//! Compiles the loop that times a call from C.

fn main() {
    cc::Build::new().file("from_c.c").include("../c/include").compile("from_c");
    println!("cargo::rerun-if-changed=from_c.c");
    println!("cargo::rerun-if-changed=../c/include");
}
