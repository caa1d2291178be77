//! Turns a `.hsaco` back into assembly, with LLVM's `llvm-objdump` and `llvm-readelf`.

use std::{collections::BTreeMap, fmt::Write, fs::File, io::Read, path::Path, process::Command};

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};

use super::{MAX_ASSEMBLY_BYTES, expression::integer, unsupported};
use crate::{Error, ErrorKind, Result, error::Visible};

fn ask(tool: &str, arguments: &[&str], path: &Path) -> Result<String> {
    let failure = |cause: String| {
        Error::new(ErrorKind::Device, format!("a code object is read by `{tool}`, which {cause}"))
    };
    let path = std::path::absolute(path).map_err(|error| unsupported(error.to_string()))?;
    let output = Command::new(crate::compiler::llvm_tool(tool)).args(arguments).arg(path).output();
    let output =
        output.map_err(|error| failure(format!("is neither in ROCm nor on the PATH: {error}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(failure(format!(
            "says: {}",
            Visible(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default())
        ))),
    }
}

/// The name of what begins at each address: a function, a variable, or a stretch of data between variables.
struct Names(BTreeMap<u64, String>);

impl Names {
    fn of(&self, address: u64, variant: &str, addend: u64) -> String {
        let (start, name) = self
            .0
            .range(..=address)
            .next_back()
            .map_or((0, "nothing"), |(start, name)| (*start, name));
        format!("{name}{variant}+{}", (address - start).wrapping_add(addend))
    }
}

pub(crate) fn disassembled(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(MAX_ASSEMBLY_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::new(ErrorKind::BadFile, error.to_string()))? > MAX_ASSEMBLY_BYTES
    {
        return Err(unsupported(format!("it is longer than {} MiB", MAX_ASSEMBLY_BYTES >> 20)));
    }
    let malformed = |error: object::Error| {
        Error::new(ErrorKind::BadFile, format!("it is no code object: {error}"))
    };
    if bytes.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") || bytes.starts_with(b"CCOB") {
        return Err(unsupported(
            "it is a bundle: take the code object out with `clang-offload-bundler --unbundle`",
        ));
    }
    let file = object::File::parse(&*bytes).map_err(malformed)?;
    if file.kind() != object::ObjectKind::Dynamic {
        return Err(unsupported("it is no linked code object"));
    }
    let is_data = |section: &object::Section| {
        use SectionKind::*;
        matches!(section.kind(), Data | ReadOnlyData | ReadOnlyString | UninitializedData)
    };
    let mut names = Names(
        file.sections()
            .filter(is_data)
            .map(|it| (it.address(), format!(".Ldata{}", it.address())))
            .collect(),
    );
    let symbols = Vec::from_iter(
        file.symbols().chain(file.dynamic_symbols()).filter(|it| it.is_definition()),
    );
    for end in symbols
        .iter()
        .filter(|it| it.kind() == SymbolKind::Data)
        .map(|it| it.address().saturating_add(it.size()))
    {
        names.0.insert(end, format!(".Ldata{end}"));
    }
    let named =
        symbols.iter().filter(|it| matches!(it.kind(), SymbolKind::Data | SymbolKind::Text));
    names.0.extend(named.filter_map(|it| Some((it.address(), it.name().ok()?.into()))));

    let mut text = code(
        &ask("llvm-objdump", &["-d", "-l", "--no-show-raw-insn", "--symbolize-operands"], path)?,
        &mut names,
    );
    for section in file.sections().filter(is_data) {
        text += &data(&file, &section, &names).map_err(malformed)??;
    }
    for symbol in names.0.iter().filter(|(_, name)| name.ends_with(".kd")) {
        text += &descriptor(&file, path, symbol)?;
    }
    let notes = ask("llvm-readelf", &["--notes"], path)?;
    let metadata = notes.split_once("amdhsa.kernels:").map_or("", |(_, rest)| rest);
    let target =
        metadata.split_once("amdhsa.target:").and_then(|(_, rest)| rest.split_whitespace().next());
    text.extend(target.map(|target| format!(".amdgcn_target \"{}\"\n", target.trim_matches('\''))));
    Ok(text + &format!(".amdgpu_metadata\namdhsa.kernels:{metadata}\n.end_amdgpu_metadata\n"))
}

/// What is added to the program counter becomes a name again.
fn code(listing: &str, names: &mut Names) -> String {
    let (mut lines, mut addresses, mut files) = (Vec::<String>::new(), BTreeMap::new(), Vec::new());
    let (mut counter, mut low) = (None, None);
    let mut references = Vec::new();
    for line in listing.lines() {
        if let Some(label) = line.split_once(" <").and_then(|(_, rest)| rest.strip_suffix(">:")) {
            lines.push(format!("{label}:"));
        } else if let Some((file, number)) = line
            .strip_prefix("; ")
            .and_then(|place| place.rsplit_once(':'))
            .filter(|(_, number)| integer(number).is_some())
        {
            if !files.contains(&file) {
                lines.push(format!(".file {} \"{}\"", files.len(), file.replace(['"', '\\'], "/")));
                files.push(file);
            }
            lines.push(format!(
                ".loc {} {number}",
                files.iter().position(|known| *known == file).unwrap_or(0)
            ));
        } else if let Some((statement, comment)) =
            line.strip_prefix('\t').and_then(|rest| rest.split_once("//"))
        {
            let address =
                u64::from_str_radix(comment.split(':').next().unwrap_or_default().trim(), 16)
                    .unwrap_or(0);
            let statement = without_lit(statement.trim());
            let literal = statement.rsplit(' ').next().and_then(integer);
            match (counter, low, literal.filter(|_| statement.starts_with("s_add"))) {
                _ if statement.starts_with("s_getpc") => counter = Some(address.wrapping_add(4)),
                (Some(_), None, Some(bits)) => low = Some((lines.len(), address, bits as u32)),
                (Some(from), Some((place, first, bits)), Some(high)) => {
                    let target = from.wrapping_add((high as u64) << 32 | u64::from(bits));
                    references.extend([
                        (place, "lo", first.wrapping_sub(from), target),
                        (lines.len(), "hi", first.wrapping_sub(from).wrapping_add(8), target),
                    ]);
                    (counter, low) = (None, None);
                }
                _ => {}
            }
            addresses.insert(address, lines.len());
            lines.push(statement);
        }
    }
    for (place, half, distance, target) in references {
        // A long branch leads to no symbol.
        if let Some(line) = addresses.get(&target).filter(|_| !names.0.contains_key(&target)) {
            names.0.insert(target, format!(".Lcode{target}"));
            lines[*line].insert_str(0, &format!(".Lcode{target}: "));
        }
        let start = lines[place].rsplit_once(' ').map_or("", |(start, _)| start);
        lines[place] = format!(
            "{start} {}",
            names.of(target, &format!("@rel32@{half}"), distance.wrapping_add(4))
        );
    }
    lines.join("\n") + "\n"
}

/// `lit(0x0)` only says that a constant has a word of its own in the code.
fn without_lit(statement: &str) -> String {
    let mut parts = statement.split(" lit(");
    let first = parts.next().unwrap_or_default();
    parts.fold(first.into(), |text, part| format!("{text} {}", part.replacen(')', "", 1)))
}

fn data(
    file: &object::File,
    section: &object::Section,
    names: &Names,
) -> object::Result<Result<String>> {
    if section.size() > MAX_ASSEMBLY_BYTES as u64 / 8
        && section.kind() != SectionKind::UninitializedData
    {
        return Ok(Err(unsupported("it holds too much data")));
    }
    let address_in = |relocation: object::Relocation| {
        let symbol = |index| Some(file.dynamic_symbols().find(|it| it.index() == index)?.address());
        let base = if let RelocationTarget::Symbol(index) = relocation.target() {
            symbol(index)
        } else {
            None
        };
        base.unwrap_or(0).wrapping_add_signed(relocation.addend())
    };
    let pointers = BTreeMap::from_iter(
        file.dynamic_relocations().into_iter().flatten().map(|(place, it)| (place, address_in(it))),
    );
    let (bytes, end, mut text) = (
        section.data()?,
        section.address().saturating_add(section.size()),
        String::from(".data\n"),
    );
    let mut address = section.address();
    while address < end {
        text.extend(names.0.get(&address).map(|name| format!("{name}:\n")));
        let next = names.0.range(address + 1..).next().map_or(end, |(next, _)| end.min(*next));
        let (line, length) =
            match (pointers.get(&address), bytes.get((address - section.address()) as usize)) {
                (Some(target), _) => (format!(".quad {}", names.of(*target, "", 0)), 8),
                (_, Some(byte)) => (format!(".byte {byte}"), 1),
                _ => (format!(".zero {}", next - address), next - address),
            };
        _ = writeln!(text, "{line}");
        address = address.saturating_add(length);
    }
    Ok(Ok(text))
}

/// The disassembler leaves out how many scalar registers the launch fills, which the descriptor's own bytes tell.
fn descriptor(
    file: &object::File,
    path: &Path,
    (address, name): (&u64, &String),
) -> Result<String> {
    const SECOND_RESOURCE_WORD: u64 = 52;
    let listing = ask("llvm-objdump", &["-D", &format!("--disassemble-symbols={name}")], path)?;
    let fields = listing
        .split_once(".amdhsa_kernel")
        .and_then(|(_, rest)| rest.split_once(".end_amdhsa_kernel"));
    let byte = file
        .sections()
        .find_map(|it| it.data_range(address.saturating_add(SECOND_RESOURCE_WORD), 1).ok()?);
    let ((fields, _), byte) = fields
        .zip(byte)
        .ok_or_else(|| unsupported("`llvm-objdump` cannot read a kernel's descriptor"))?;
    Ok(format!(
        ".amdhsa_kernel{fields}.amdhsa_user_sgpr_count {}\n.end_amdhsa_kernel\n",
        byte[0] >> 1 & 31
    ))
}
