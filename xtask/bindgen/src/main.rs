//! Writes the JavaScript glue for a WebAssembly module.

use std::collections::HashSet;

use walrus::{
    FunctionId, Module,
    ir::{Instr, InstrLocId, Unreachable, VisitorMut, dfs_pre_order_mut},
};

/// The functions of `core` that begin a panic. None returns.
const PANICS: [&str; 7] = [
    "panicking::",
    "option::expect_failed",
    "option::unwrap_failed",
    "result::unwrap_failed",
    "slice::copy_from_slice_impl::len_mismatch_fail",
    "slice::index::slice_index_fail",
    "str::slice_error_fail",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: xtask-bindgen MODULE.wasm FOLDER".into());
    };
    let mut output = wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name("binding")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_producers_section(true)
        .generate_output()?;
    trap_at_panics(output.wasm_mut());
    Ok(output.emit(folder)?)
}

/// A panic ends in a trap, and nobody sees its message. Trapping at once lets wasm-opt drop the code
/// that makes the message. Every check stays.
fn trap_at_panics(module: &mut Module) {
    let panics = module.funcs.iter().filter(|it| it.name.as_deref().is_some_and(is_panic));
    let mut calls = CallsOf(panics.map(walrus::Function::id).collect());
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut calls, function, entry);
    }
}

/// A crate's name may have a hash after it, as in `core[c5930c85]::panicking::panic`.
fn is_panic(name: &str) -> bool {
    let Some((home, path)) = name.split_once("::") else { return false };
    home.split('[').next() == Some("core") && PANICS.iter().any(|it| path.starts_with(it))
}

struct CallsOf(HashSet<FunctionId>);

impl VisitorMut for CallsOf {
    fn visit_instr_mut(&mut self, instruction: &mut Instr, _: &mut InstrLocId) {
        if matches!(instruction, Instr::Call(call) if self.0.contains(&call.func)) {
            *instruction = Unreachable {}.into();
        }
    }
}
