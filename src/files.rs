//! Reading whole files, within a size limit.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// The error is a cause, to be put after the file's name.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let unreadable = |cause| format!("cannot read: {cause}; check the path and its permissions");
    let too_large = || format!("the file is larger than the limit of {} MiB; split it", limit >> 20);
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > limit {
        return Err(too_large());
    }
    // A pipe has no length. Knowing a file's spares a call to find its end, which shows with thousands of them.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(if length == 0 { limit + 1 } else { length }).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, String> {
    decode_text(&read_bytes(path, limit)?)
}

pub(crate) fn decode_text(bytes: &[u8]) -> Result<String, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err("the file is not UTF-8 text; save it as UTF-8".into());
    }
    Ok(text.into_owned())
}

/// The one spelling of a path that may not exist yet, for comparing it with others.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    fs::canonicalize(path).unwrap_or_else(|_| {
        let mut parts = path.components();
        match parts.next_back() {
            Some(Component::Normal(leaf)) => resolve(parts.as_path()).join(leaf),
            Some(Component::ParentDir) => {
                let mut folder = resolve(parts.as_path());
                folder.pop();
                folder
            }
            _ => path.to_owned(),
        }
    })
}
