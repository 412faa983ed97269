//! Pieces that the text formats share.

use std::fmt::{self, Write};

/// A string as a JSON literal.
pub(super) fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Writes each item with `write`, and `separator` between two.
pub(super) fn separated<T>(
    out: &mut String,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T) -> fmt::Result,
) -> fmt::Result {
    for (at, item) in items.into_iter().enumerate() {
        out.write_str(if at == 0 { "" } else { separator })?;
        write(out, item)?;
    }
    Ok(())
}
