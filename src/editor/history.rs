//! The config file's text, and the earlier texts that undo goes back to.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Config;
use crate::model::Diagnostic;
use crate::output;
use crate::support::{files, limits};

const MOST_STEPS: usize = 200;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// It tells one text of the file from another.
pub(super) fn stamp(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

pub(super) fn read(file: &Path) -> Result<Vec<u8>, Diagnostic> {
    // Opening a pipe could wait for ever.
    if !file.is_file() {
        return Err(Diagnostic::from("there is no such file; put it back, or start again").in_file(file));
    }
    files::read_bytes(file, limits::TEXT_FILE_BYTES).map_err(|cause| Diagnostic::from(cause).in_file(file))
}

pub(super) fn stamp_of_file(file: &Path) -> u64 {
    read(file).map_or(0, |bytes| stamp(&bytes))
}

#[derive(Default)]
pub(super) struct History {
    past: Vec<Vec<u8>>,
    future: Vec<Vec<u8>>,
    /// The stamp of the text that the steps lead to and from. With any other in the file, they would undo someone else's work.
    present: u64,
}

impl History {
    /// Whether it can undo, and redo, while the file has this stamp.
    pub fn steps(&self, stamp: u64) -> [bool; 2] {
        [&self.past, &self.future].map(|steps| stamp == self.present && !steps.is_empty())
    }

    /// `change` takes and gives text with Unix line ends. A result that would not load is not written.
    pub fn change(
        &mut self,
        file: &Path,
        old: Vec<u8>,
        change: impl FnOnce(&str) -> Result<String, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let not_utf_8 = |_| Diagnostic::from("the editor changes only UTF-8 text; save it as UTF-8").in_file(file);
        let whole = str::from_utf8(&old).map_err(not_utf_8)?;
        let (mark, text) = whole.split_at(if whole.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
        let changed = with_line_ends_of(text, &change(&text.replace("\r\n", "\n"))?);
        if changed == text {
            return Ok(());
        }
        if changed.len() as u64 + 3 > limits::TEXT_FILE_BYTES {
            return Err(files::ReadError::TooLarge { limit: limits::TEXT_FILE_BYTES }.into());
        }
        Config::parse(&changed, file).map_err(|error| error.diagnostics()[0].cause().to_owned())?;
        let new = [mark, &changed].concat().into_bytes();
        output::replace_config(file, &old, &new)?;
        if stamp(&old) != self.present {
            self.past.clear();
        }
        self.past.push(old);
        self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        (self.future, self.present) = (Vec::new(), stamp(&new));
        Ok(())
    }

    /// Undoes, or redoes.
    pub fn step(&mut self, file: &Path, old: Vec<u8>, is_back: bool) -> Result<(), Diagnostic> {
        let is_current = stamp(&old) == self.present;
        let (from, to) = if is_back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        let new = from.last().filter(|_| is_current).ok_or("there is no such step")?;
        output::replace_config(file, &old, new)?;
        self.present = stamp(new);
        from.pop();
        to.push(old);
        Ok(())
    }
}

/// The lines before and after the change keep their own ends, and the others get the usual one.
fn with_line_ends_of(old: &str, new: &str) -> String {
    let (old_lines, new_lines) = (Vec::from_iter(old.split_inclusive('\n')), Vec::from_iter(new.lines()));
    let is_same = |(old, new): &(&&str, &&str)| old.ends_with('\n') && old.lines().next() == Some(**new);
    let start = old_lines.iter().zip(&new_lines).take_while(is_same).count();
    let end = old_lines[start..].iter().rev().zip(new_lines[start..].iter().rev()).take_while(is_same).count();
    let usual = files::usual_line_end(old);
    let mut text = old_lines[..start].concat();
    for line in &new_lines[start..new_lines.len() - end] {
        text.extend([line, usual]);
    }
    text += &old_lines[old_lines.len() - end..].concat();
    if !old.is_empty() && !old.ends_with('\n') {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    text
}
