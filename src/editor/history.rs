//! Reads and replaces the config file, and keeps its earlier texts for undo and redo.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::protocol::AtlasId;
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

/// A text of the config, and the atlas that differs between it and the next text.
struct Step {
    bytes: Vec<u8>,
    atlas: Option<AtlasId>,
}

/// The texts of the config that undo and redo lead to.
#[derive(Default)]
pub(super) struct History {
    /// The texts for undo, with the next one last.
    past: Vec<Step>,
    /// The texts for redo, with the next one last.
    future: Vec<Step>,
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

    /// Replaces the file, whose bytes are `old`, as a step that can be undone. `atlas` is the one that this changes.
    pub fn save(&mut self, file: &Path, old: Vec<u8>, new: &[u8], atlas: Option<AtlasId>) -> Result<(), Diagnostic> {
        output::replace_config(file, &old, new)?;
        if hash_of(&old) != self.present_hash {
            self.past.clear();
        }
        self.past.push(Step { bytes: old, atlas });
        self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        self.future.clear();
        self.present_hash = hash_of(new);
        Ok(())
    }

    /// Undoes or redoes one edit of the file, whose bytes are `old`. [`Self::can_step`] must hold.
    /// Returns the atlas that this changes.
    pub fn step(&mut self, file: &Path, old: Vec<u8>, direction: Direction) -> Result<Option<AtlasId>, Diagnostic> {
        let (from, to) = match direction {
            Direction::Undo => (&mut self.past, &mut self.future),
            Direction::Redo => (&mut self.future, &mut self.past),
        };
        let new = &from.last().expect("there is a step").bytes;
        output::replace_config(file, &old, new)?;
        self.present_hash = hash_of(new);
        let atlas = from.pop().and_then(|step| step.atlas);
        to.push(Step { bytes: old, atlas: atlas.clone() });
        Ok(atlas)
    }
}

/// The bytes for a `new` text with Unix line ends, in the style of the file's `old` bytes: with their line ends, and with
/// their byte order mark.
pub(super) fn in_style_of(old: &[u8], new: &str) -> Result<Vec<u8>, Diagnostic> {
    let mark = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { &[] };
    // A build reads UTF-16 too, but that would be written back in another encoding.
    let Some(old_text) = str::from_utf8(&old[mark.len()..]).ok().filter(|text| !text.contains('\0')) else {
        return Err(diagnostic!(ChangeRefused, "the editor changes only UTF-8 text; save it as UTF-8"));
    };
    let bytes = [mark, with_line_ends_of(old_text, new).as_bytes()].concat();
    if bytes.len() as u64 > limits::CONFIG_FILE_BYTES {
        return Err(files::ReadError::TooLarge { limit: limits::CONFIG_FILE_BYTES }.into());
    }
    Ok(bytes)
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
