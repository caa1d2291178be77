//! A piece of source, and the function in it that is wanted.

use std::path::{Path, PathBuf};

use super::{clang, failure, to_assembly, to_ptx};
use crate::{
    Chip, ErrorKind, Result, Type, amdgcn, error::Quoted, machine::is_whole_name_of,
    program::Options, ptx::Entry,
};

/// The longest source that is read, in bytes.
pub(super) const MAX_SOURCE_BYTES: usize = crate::ptx::MAX_PTX_BYTES;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Language {
    /// HIP is the same but for its names, and either compiles for both vendors.
    Cuda,
    OpenCl,
}

pub(crate) struct Unit {
    pub language: Language,
    /// Whether its parameters' types are needed, which takes clang a second pass.
    pub wants_types: bool,
    pub(super) text: String,
    /// Where it was read from.
    pub(super) path: Option<PathBuf>,
    entry: Option<String>,
}

impl Unit {
    pub fn new(
        language: Language,
        text: &str,
        path: Option<&Path>,
        entry: Option<&str>,
    ) -> Result<Self> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(failure(format!(
                "the source is longer than {} MiB",
                MAX_SOURCE_BYTES >> 20
            )));
        }
        if text.contains('\0') {
            return Err(failure("the source is no text: it holds a zero byte"));
        }
        // The name goes into the source, where it must stay a name.
        let is_of_names = |it: char| it.is_alphanumeric() || "_$:<>(),*&- ".contains(it);
        if let Some(entry) = entry.filter(|entry| !entry.chars().all(is_of_names)) {
            return Err(failure(format!(
                "{} is no name in C++, such as `ns::kernel<float, 4>`",
                Quoted(entry)
            )));
        }
        // To the compilers, a carriage return alone ends no line.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self {
            language,
            wants_types: true,
            text,
            path: path.map(PathBuf::from),
            entry: entry.map(String::from),
        })
    }

    /// The entry's, or else the file's.
    pub fn name(&self) -> String {
        self.entry.clone().unwrap_or_else(|| self.file_name())
    }

    fn file_name(&self) -> String {
        self.path.as_ref().map_or("source.cu".into(), |path| path.display().to_string())
    }

    /// Errors and reports then name the user's own file.
    fn numbered(&self) -> String {
        let quoted = self
            .file_name()
            .replace('\\', "/")
            .replace(|it: char| it == '"' || it.is_control(), "_");
        format!("#line 1 \"{quoted}\"\n{}\n", self.text)
    }

    /// A template's instance leaves no code unless something needs it, so its address is taken.
    pub fn compile_for_amd(&self, chip: Chip, options: &Options) -> Result<amdgcn::Entry> {
        let instance = self.entry.as_deref().filter(|name| name.contains('<'));
        let needed = instance.map(|name| {
            format!(
                "#line 1 \"the name of the entry\"\n__device__ auto gpufloat_entry = &{name};\n"
            )
        });
        let (assembly, provenance) =
            to_assembly(&(self.numbered() + &needed.unwrap_or_default()), self, chip, options)?;
        let held = assembly
            .split_once("\ngpufloat_entry:")
            .and_then(|(_, rest)| rest.split_whitespace().nth(1));
        let entry = amdgcn::Entry::parse(&assembly, instance.and(held).or(self.entry.as_deref()))?;
        Ok(amdgcn::Entry {
            declared: clang::declared_types(&assembly, &entry.name),
            provenance: Some(provenance),
            ..entry
        })
    }

    /// A whole name in C++ outranks the last parts of a kernel's.
    pub fn compile(&self, chip: Chip, options: &Options) -> Result<Entry> {
        if self.language == Language::OpenCl {
            return Err(crate::Error::new(
                ErrorKind::Unsupported,
                format!("OpenCL C is compiled for AMD's chips, and not for {chip}"),
            ));
        }
        // HIP's header has nothing that NVIDIA's compilers need.
        let text = ["<hip/hip_runtime.h>", "\"hip/hip_runtime.h\""]
            .iter()
            .fold(self.numbered(), |text, name| text.replace(&format!("#include {name}"), ""));
        let wanted = self.entry.as_deref();
        if let Some(name) = wanted.filter(|name| name.contains(['<', '('])) {
            return self.by_address(&text, name, chip, options);
        }
        let (ptx, provenance) = to_ptx(&text, self, chip, options)?;
        let found = Entry::parse(&ptx, wanted).map(|entry| entry.made_by(provenance));
        match (found, wanted) {
            (Ok(entry), Some(name)) if is_whole_name_of(name, entry.name()) => Ok(entry),
            (found, Some(name)) => self.by_address(&text, name, chip, options).or_else(|error| match found {
                Ok(entry) if !name.starts_with("::") => Ok(entry),
                Err(several) if several.kind() != ErrorKind::UnknownName && ptx.contains(".entry") => Err(several),
                _ if error.to_string().contains("cannot deduce") => {
                    Err(failure(format!("{} is a template or is overloaded: write `{name}<float>` or `{name}(float)`, say", Quoted(name))))
                }
                _ => Err(error),
            }),
            (Err(error), None) if !ptx.contains(".entry") => Err(failure(format!(
                "{error}: name the device function or the template's instance, as in `FILE.cu:kernel<float>`"
            ))),
            (found, None) => found,
        }
    }

    /// A template or a device function leaves no code unless something needs it. So its address is taken,
    /// which also gives its name in PTX; and so is that of a function whose name holds the type of its result.
    fn by_address(&self, text: &str, name: &str, chip: Chip, options: &Options) -> Result<Entry> {
        let (name, parameters) = name
            .strip_suffix(')')
            .and_then(|name| name.split_once('('))
            .map_or((name, None), |(name, own)| (name, Some(own)));
        let chosen = parameters.map_or(String::new(), |own| format!("template <class R> __host__ __device__ constexpr auto gpufloat_chosen(R (*f)({own})) {{ return f; }}"));
        let address =
            format!("{}(&{name})", if parameters.is_some() { "gpufloat_chosen" } else { "" });
        let text = format!(
            "{text}\n{chosen}
template <class R> __device__ void gpufloat_marker(R*) {{}}
template <class R, class... A> __host__ __device__ R* gpufloat_result_of(R (*)(A...));
#line 1 \"the name of the entry\"
__device__ auto gpufloat_entry = {address};
template <class R> struct gpufloat_pointee {{}}; template <class R> struct gpufloat_pointee<R*> {{ typedef R type; }};
__device__ auto gpufloat_result = &gpufloat_marker<gpufloat_pointee<decltype(gpufloat_result_of(gpufloat_entry))>::type>;\n"
        );
        let (ptx, provenance) = to_ptx(&text, self, chip, options)?;
        let held_by =
            |variable| ptx.split_once(variable).and_then(|(_, rest)| rest.split(';').next());
        let mut entry =
            Entry::parse(&ptx, held_by("gpufloat_entry = ").or(Some(name)))?.made_by(provenance);
        entry.declared_result =
            held_by("gpufloat_result = ").and_then(|marker| *declared_types(marker).first()?);
        Ok(entry)
    }
}

/// PTX often has only a value's size, but a mangled name has the type of each parameter, or of what it points to.
pub(crate) fn declared_types(mangled: &str) -> Vec<Option<Type>> {
    let name =
        cpp_demangle::Symbol::new(mangled).map(|symbol| symbol.to_string()).unwrap_or_default();
    let parameters = name
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once('('))
        .map_or("", |(_, parameters)| parameters);
    let read = |text: &str| {
        let words = text
            .split([' ', '*', '&'])
            .filter(|word| !["", "const", "volatile", "restrict"].contains(word));
        Type::of_c(&Vec::from_iter(words).join(" ").replace("bool", "unsigned char"))
    };
    // A template's commas would be taken for those between parameters.
    parameters.split(',').take_while(|text| !text.contains(['<', ')'])).map(read).collect()
}
