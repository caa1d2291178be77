//! The `gpufloat` command. Its code is in the library, where Python's package finds it too.

fn main() -> std::process::ExitCode {
    gpufloat::cli::main(std::env::args_os()).into()
}
