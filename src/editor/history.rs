//! Reads and replaces the config file, and keeps its earlier texts for undo and redo.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::config::Config;
use crate::model::{Diagnostic, diagnostic};
use crate::output;
use crate::support::{files, limits, line_ends};

/// How many edits can be undone.
const MOST_STEPS: usize = 200;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The hash that tells one text of the config from another.
pub(super) fn hash_of(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// The hash of the config as it is on the disk now, or 0 if it cannot be read.
pub(super) fn hash_of_file(file: &Path) -> u64 {
    read_config(file).map_or(0, |bytes| hash_of(&bytes))
}

/// The bytes of the config. Anything but a regular file is refused, since opening a pipe could wait for ever.
pub(super) fn read_config(file: &Path) -> Result<Vec<u8>, Diagnostic> {
    if !file.is_file() {
        return Err(diagnostic!(UnreadableFile, "there is no such file; put it back, or start again").in_file(file));
    }
    files::read_bytes(file, limits::CONFIG_FILE_BYTES).map_err(|cause| Diagnostic::from(cause).in_file(file))
}

/// Which way a step through the history goes.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Undo,
    Redo,
}

/// The texts of the config that undo and redo lead to.
#[derive(Default)]
pub(super) struct History {
    /// The texts for undo, with the next one last.
    past: Vec<Vec<u8>>,
    /// The texts for redo, with the next one last.
    future: Vec<Vec<u8>>,
    /// The hash of the text that the editor wrote last. If the file has any other, a step would undo someone else's
    /// work.
    present_hash: u64,
}

impl History {
    /// Whether there is a step to take in this direction, while the file has this hash.
    pub fn can_step(&self, direction: Direction, hash: u64) -> bool {
        let texts = match direction {
            Direction::Undo => &self.past,
            Direction::Redo => &self.future,
        };
        hash == self.present_hash && !texts.is_empty()
    }

    /// Replaces the file, whose bytes are `old`, with what `change` makes of its text, as a step that can be undone.
    ///
    /// `change` takes and gives text with Unix line ends. The file keeps its own line ends and its byte order mark.
    /// A result that would not load is not written.
    pub fn edit(
        &mut self,
        file: &Path,
        old: Vec<u8>,
        change: impl FnOnce(&str) -> Result<String, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mark = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { &[] };
        // A build reads UTF-16 too, but that would be written back in another encoding.
        let Some(old_text) = files::decode_text(&old).ok().filter(|text| text.as_bytes() == &old[mark.len()..]) else {
            return Err(
                diagnostic!(ChangeRefused, "the editor changes only UTF-8 text; save it as UTF-8").in_file(file)
            );
        };
        let new_text = with_line_ends_of(&old_text, &change(&line_ends::to_lf(&old_text))?);
        if new_text == old_text {
            return Ok(());
        }
        refuse_unloadable(&new_text, file)?;
        let new = [mark, new_text.as_bytes()].concat();
        output::replace_config(file, &old, &new)?;

        if hash_of(&old) != self.present_hash {
            self.past.clear();
        }
        self.past.push(old);
        self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        self.future.clear();
        self.present_hash = hash_of(&new);
        Ok(())
    }

    /// Undoes or redoes one edit of the file, whose bytes are `old`.
    pub fn step(&mut self, file: &Path, old: Vec<u8>, direction: Direction) -> Result<(), Diagnostic> {
        if !self.can_step(direction, hash_of(&old)) {
            return Err(diagnostic!(ChangeRefused, "there is no such step"));
        }
        let (from, to) = match direction {
            Direction::Undo => (&mut self.past, &mut self.future),
            Direction::Redo => (&mut self.future, &mut self.past),
        };
        let new = from.last().expect("there is a step");
        output::replace_config(file, &old, new)?;
        self.present_hash = hash_of(new);
        from.pop();
        to.push(old);
        Ok(())
    }
}

/// Fails if a build could not load this text as its config.
fn refuse_unloadable(text: &str, file: &Path) -> Result<(), Diagnostic> {
    if (BYTE_ORDER_MARK.len() + text.len()) as u64 > limits::CONFIG_FILE_BYTES {
        return Err(files::ReadError::TooLarge { limit: limits::CONFIG_FILE_BYTES }.into());
    }
    match Config::parse(text, file) {
        Ok(_) => Ok(()),
        // The place is left out, since it is a line of a text that the user never sees.
        Err(error) => Err(diagnostic!(ChangeRefused, "{}", error.diagnostics()[0].cause())),
    }
}

/// Gives `new` the line ends of `old`, which may be mixed.
///
/// The unchanged lines at the start and at the end keep their own, and those between get the usual one of `old`.
fn with_line_ends_of(old: &str, new: &str) -> String {
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new.lines().collect();
    let is_same = |(old, new): &(&&str, &&str)| old.ends_with('\n') && old.lines().next() == Some(**new);
    let same_at_start = old_lines.iter().zip(&new_lines).take_while(is_same).count();
    let old_rest = &old_lines[same_at_start..];
    let new_rest = &new_lines[same_at_start..];
    let same_at_end = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(is_same).count();

    let usual_end = line_ends::usual(old);
    let mut text = old_lines[..same_at_start].concat();
    for line in &new_rest[..new_rest.len() - same_at_end] {
        text += line;
        text += usual_end;
    }
    text += &old_rest[old_rest.len() - same_at_end..].concat();
    if !old.is_empty() && !old.ends_with('\n') {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    text
}
