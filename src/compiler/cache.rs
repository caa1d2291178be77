//! Keeps what was compiled on the disk, under a digest of all that it was made from.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    env, fs,
    io::Write,
    path::PathBuf,
};

use sha2::{Digest, Sha256};

use super::{Compiler, Flags, MAX_SOURCE_BYTES, Unit};
use crate::Result;

/// With more of the user's headers than this, nothing is kept.
const MOST_HEADERS: usize = 4096;

pub(super) fn folder() -> Option<PathBuf> {
    let named = env::var_os("GPUFLOAT_CACHE").filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = named.or_else(|| Some(dirs::cache_dir()?.join("gpufloat")))?;
    fs::create_dir_all(&folder).ok().map(|()| folder)
}

/// A cache that cannot be read or written only costs time.
pub(super) fn remembered(
    compiler: &Compiler,
    text: &str,
    unit: &Unit,
    target: impl std::fmt::Debug,
    flags: &Flags,
    compile: impl FnOnce() -> Result<String>,
) -> Result<String> {
    let place = headers(&unit.text, flags).and_then(|headers| {
        let inputs =
            format!("{:?}", (env!("CARGO_PKG_VERSION"), compiler, text, target, flags, headers));
        Some(folder()?.join(format!("{:x}.txt", Sha256::digest(inputs))))
    });
    let Some(place) = place else { return compile() };
    if let Ok(text) = fs::read_to_string(&place) {
        return Ok(text);
    }
    let text = compile()?;
    let keep = || {
        let mut file = tempfile::NamedTempFile::new_in(place.parent()?).ok()?;
        file.write_all(text.as_bytes()).and_then(|()| file.as_file().sync_all()).ok()?;
        file.persist(&place).ok()
    };
    keep();
    Ok(text)
}

/// The text of each of the user's headers that the source may reach, whatever its conditions choose.
/// NVRTC lists none, so they are looked for here. There is nothing if that cannot be told.
fn headers(source: &str, flags: &Flags) -> Option<BTreeMap<PathBuf, String>> {
    if flags.others.iter().any(|flag| flag.contains("include") || flag.contains("system")) {
        return None;
    }
    let folders = flags.with_inherited_folders();
    let (mut found, mut pending) = (BTreeMap::new(), vec![(PathBuf::new(), source.to_owned())]);
    while let Some((own_folder, text)) = pending.pop() {
        for name in included(&text)? {
            let paths = folders
                .iter()
                .chain([&own_folder])
                .filter_map(|it| it.join(name).canonicalize().ok());
            for path in paths.filter(|path| path.is_file()) {
                if found.len() > MOST_HEADERS
                    || path.metadata().ok()?.len() > MAX_SOURCE_BYTES as u64
                {
                    return None;
                }
                if let Entry::Vacant(place) = found.entry(path.clone()) {
                    let text = String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned();
                    pending.push((path.parent()?.into(), text.clone()));
                    place.insert(text);
                }
            }
        }
    }
    Some(found)
}

/// There is nothing if a header is named by a macro, or only asked about.
fn included(text: &str) -> Option<Vec<&str>> {
    let directives =
        text.split(['\n', '\r']).filter_map(|line| line.split_once('#')?.1.split_once("include"));
    directives
        .map(|(_, rest)| {
            Some(rest.trim_start().strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
        })
        .collect()
}
