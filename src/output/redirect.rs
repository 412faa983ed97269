//! A private page that leads a browser to a secret address.

use std::io::{self, Write};

use tempfile::TempPath;

/// Writes the page to a temporary file that only this user can read. The file is deleted when the result is dropped.
///
/// Other users of the machine can see a browser's command line, and so get this file's path in place of the secret.
pub(crate) fn write_redirect(address: &str) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("atlasmith-").suffix(".html").tempfile()?;
    writeln!(file, r#"<!doctype html><meta http-equiv="refresh" content="0; url={address}"><title>atlasmith</title>"#)?;
    writeln!(file, r#"<a href="{address}">Open the editor</a>"#)?;
    Ok(file.into_temp_path())
}
