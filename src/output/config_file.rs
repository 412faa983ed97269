//! Replaces the config file, which people and git write too.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::busy::with_retry;
use crate::model::{Diagnostic, diagnostic};
use crate::support::files;

/// Writes `new` to the config file in one step, provided that it still holds `old`.
pub(crate) fn replace_config(path: &Path, old: &[u8], new: &[u8]) -> Result<(), Diagnostic> {
    // A link stays a link.
    let target = files::resolve(path);
    let staged = target.with_file_name(format!(".atlasmith-config-{}", std::process::id()));
    let replace = || -> io::Result<bool> {
        let permissions = fs::metadata(&target)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        let mut file = fs::File::create(&staged)?;
        file.write_all(new)?;
        file.set_permissions(permissions)?;
        file.sync_data()?;
        drop(file);
        with_retry(|| {
            let is_untouched = fs::read(&target)? == old;
            if is_untouched {
                fs::rename(&staged, &target)?;
            }
            Ok(is_untouched)
        })
    };
    let outcome = replace();
    let _ = fs::remove_file(&staged);
    match outcome {
        Ok(true) => Ok(()),
        Ok(false) => Err(diagnostic!(ChangeRefused, "another program has just changed it; try again").in_file(path)),
        Err(cause) => {
            Err(diagnostic!(CannotWrite, "cannot write: {cause}; {}", files::fix_for_writing(&cause)).in_file(path))
        }
    }
}
