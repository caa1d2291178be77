//! ptxas judges which target has which form. `tests/run` installs it and sets `PTXAS`.

use std::{collections::BTreeSet, process::Command};

use gpufloat::{Chip, Instruction, Type, Vendor};

use crate::common::{optional, scalar_names};

fn register(kind: &Type) -> String {
    if *kind == Type::Predicate { "p".into() } else { format!("r{}", kind.bits()) }
}

fn statement(instruction: &Instruction) -> String {
    let operands: Vec<_> = instruction.operands().iter().map(register).collect();
    if instruction.name().starts_with("red") {
        return format!("{instruction} [r64], {};\n", operands[1]);
    }
    format!("{instruction} {}, {};\n", register(&instruction.results()[0]), operands.join(", "))
}

#[test]
fn a_target_has_just_the_forms_that_ptxas_accepts() {
    let Some(ptxas) = optional(std::env::var_os("PTXAS").map(Into::into), "ptxas") else { return };
    let fullest: Chip = "sm_100a".parse().unwrap();
    let names = scalar_names(fullest);
    let body: String =
        names.iter().map(|name| statement(&fullest.instruction(name).unwrap())).collect();
    let folder = tempfile::tempdir().unwrap();
    let too_old = |chip: &Chip| ["sm_60", "sm_70"].contains(&chip.name());
    for chip in Chip::all().filter(|chip| chip.vendor() == Vendor::Nvidia && !too_old(chip)) {
        let heading = format!(
            ".version 9.0\n.target {chip}\n.address_size 64\n.visible .entry k() {{\n\
             .reg .pred p; .reg .b8 r8; .reg .b16 r16; .reg .b32 r32; .reg .b64 r64;\n"
        );
        std::fs::write(folder.path().join("k.ptx"), format!("{heading}{body}ret; }}")).unwrap();
        let output = Command::new(&ptxas)
            .current_dir(&folder)
            .args(["-arch", chip.name(), "k.ptx"])
            .output()
            .unwrap();
        let complaints = String::from_utf8(output.stderr).unwrap();
        let line = |complaint: &str| {
            complaint.split_once("; error")?.0.rsplit(' ').next()?.parse::<usize>().ok()
        };
        let refused: BTreeSet<_> = complaints
            .lines()
            .filter_map(line)
            .map(|n| &names[n - heading.lines().count() - 1])
            .collect();
        assert_eq!(output.status.success(), refused.is_empty(), "{complaints}");
        let ours = chip.instruction_names();
        let lacking: BTreeSet<_> = names.iter().filter(|name| !ours.contains(name)).collect();
        assert_eq!(
            refused.symmetric_difference(&lacking).collect::<Vec<_>>(),
            Vec::<&&String>::new(),
            "{chip}"
        );
    }
}

#[test]
fn every_kernel_assembles_for_every_target_that_claims_it() {
    let Some(ptxas) = optional(std::env::var_os("PTXAS").map(Into::into), "ptxas") else { return };
    let folder = tempfile::tempdir().unwrap();
    for chip in Chip::all().filter(|chip| chip.vendor() == Vendor::Nvidia) {
        // One whole module, then every instruction's own kernel under a name of its own.
        let mut module = gpufloat::gpu::ptx(chip, "abs.f32").unwrap();
        let mut names = chip.instruction_names();
        names.retain(|name| !name.contains("kind::"));
        module = module.replace(".version 8.1", ".version 8.7");
        for (number, name) in names.iter().enumerate() {
            let own = gpufloat::gpu::ptx(chip, name).unwrap();
            let kernel = own.split_once(".entry map").unwrap().1.split_once("\n}").unwrap().0;
            module += &format!(".visible .entry map{number}{kernel}\n}}\n");
        }
        std::fs::write(folder.path().join("k.ptx"), module).unwrap();
        // ptxas 13 makes no code for older chips, but still holds their PTX to its own target.
        let target = if chip.compute_capability() < Some(75) { "sm_75" } else { chip.name() };
        let output = Command::new(&ptxas)
            .current_dir(&folder)
            .args(["-arch", target, "k.ptx"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{chip}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
