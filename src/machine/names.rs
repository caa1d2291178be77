//! Finds a function or a variable by the name that a user knows it by.

use crate::{Error, ErrorKind, Result, error::Quoted};

/// A name as the text has it is tried first, then a whole one of C++, then its last parts. With none
/// wanted, it is the only kernel, or else the only function. There is nothing if there is no function.
pub(crate) fn choose_entry<'a>(
    functions: &[&'a str],
    kernels: &[&'a str],
    wanted: Option<&str>,
) -> Result<Option<&'a str>> {
    let those = |names: &[&'a str], holds: &dyn Fn(&str) -> bool| {
        Vec::from_iter(names.iter().copied().filter(|name| holds(name)))
    };
    let choices = match wanted {
        Some(wanted) => vec![
            those(functions, &|name| name == wanted).into_iter().take(1).collect(),
            those(functions, &|name| is_whole_name_of(wanted, name)),
            those(functions, &|name| is_cpp_name_of(wanted, name)),
        ],
        // Including CUB leaves an empty kernel beside the user's.
        None => vec![
            those(kernels, &|name| in_cpp(name).last() != Some(&"EmptyKernel")),
            functions.into(),
        ],
    };
    match (choices.iter().find(|found| !found.is_empty()).map(Vec::as_slice), wanted) {
        (Some([name]), _) => Ok(Some(name)),
        (Some(several), _) => {
            let names =
                Vec::from_iter(several.iter().take(20).map(|name| Quoted(name).to_string()));
            let message =
                format!("name one of the {} entries: {}", several.len(), names.join(", "));
            Err(Error::new(ErrorKind::BadProgram, message))
        }
        (None, Some(wanted)) => Err(Error::unknown("entry", wanted, functions)),
        (None, None) => Ok(None),
    }
}

/// Whether this is all of a name, as it stands or in C++.
pub(crate) fn is_whole_name_of(wanted: &str, mangled: &str) -> bool {
    let wanted = wanted.trim_start_matches("::");
    mangled == wanted || in_cpp(mangled).into_iter().eq(wanted.split("::"))
}

/// Whether a mangled name ends in these parts.
pub(crate) fn is_cpp_name_of(wanted: &str, mangled: &str) -> bool {
    in_cpp(mangled).ends_with(&Vec::from_iter(wanted.trim_start_matches("::").split("::")))
}

/// The namespaces and the name in a mangled one: `_ZN2ns6kernelEPf` has `ns` and `kernel`.
fn in_cpp(mangled: &str) -> Vec<&str> {
    let Some(rest) = mangled.strip_prefix("_Z") else { return Vec::new() };
    let (is_nested, mut rest) = rest.strip_prefix('N').map_or((false, rest), |rest| (true, rest));
    let next = || {
        // An `L` marks a static function.
        let counted = rest.strip_prefix('L').unwrap_or(rest);
        let name = counted.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let length = counted[..counted.len() - name.len()].parse().ok()?;
        let (part, after) = name.split_at_checked(length)?;
        rest = after;
        Some(part)
    };
    let parts = std::iter::from_fn(next).take(if is_nested { usize::MAX } else { 1 });
    parts
        .filter(|part| !part.starts_with("_GLOBAL__N") && !part.starts_with("_INTERNAL_"))
        .collect()
}
