//! Our notes in a `.meta`: what the last run wrote there, and the sprites that are away.
//!
//! They are in the file itself, because teams commit it and may ignore the manifest. Unity keeps the importer's
//! `userData` as it is, so that is their place. Each note has a line of its own, so that git can merge them:
//!
//! ```text
//! userData: atlasmith
//!   /scale=1
//!   hero=4+18+10+10+32+32+0.5+0.5
//! ```

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::yaml::YamlNode;
use crate::model::Notes;

const USER_DATA: &str = "userData";
/// The place of the notes where the user has other data. Unity drops this key when it saves the file, and the copy in
/// the manifest then stands in.
const SPARE_KEY: &str = "atlasmithNotes";
const FIRST_WORD: &str = "atlasmith";
/// What remains has no meaning to YAML. A space becomes `+`.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b' ').remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The notes in an importer's settings, if it has any. A merge that was resolved by hand may have left two sets.
pub(super) fn read(importer: &YamlNode) -> Option<Notes> {
    let sets = importer.entries().iter().filter_map(|(key, value)| notes_in(key, value));
    sets.reduce(|mut all, more| {
        all.extend(more);
        all
    })
}

/// Puts `notes` in the place of those that the importer has.
pub(super) fn write(importer: &mut YamlNode, notes: &Notes) {
    if read(importer).as_ref() == Some(notes) {
        return;
    }
    remove(importer);
    let mut text = FIRST_WORD.to_owned();
    for (key, note) in notes {
        text += &format!("\n    {}={}", escape(key), escape(note));
    }
    let user_data = importer.get(USER_DATA);
    let is_free = matches!(user_data, YamlNode::Text(_)) && user_data.string().is_empty();
    *importer.get_or_insert(if is_free { USER_DATA } else { SPARE_KEY }) = YamlNode::Text(text);
}

/// Takes the notes out of an importer's settings, and leaves one `userData` where it was.
pub(super) fn remove(importer: &mut YamlNode) {
    let has_other_data =
        importer.entries().iter().any(|(key, value)| key == USER_DATA && notes_in(key, value).is_none());
    let mut needs_user_data = !has_other_data;
    importer.entries_mut().retain_mut(|(key, value)| {
        if notes_in(key, value).is_none() {
            return true;
        }
        *value = YamlNode::Text(String::new());
        key == USER_DATA && std::mem::take(&mut needs_user_data)
    });
}

/// The notes that this entry of an importer holds. There are none if any part of it is someone else's.
fn notes_in(key: &str, value: &YamlNode) -> Option<Notes> {
    if key != USER_DATA && key != SPARE_KEY {
        return None;
    }
    let text = value.string();
    let mut words = text.split_whitespace();
    if words.next() != Some(FIRST_WORD) {
        return None;
    }
    let mut notes = Notes::new();
    for word in words {
        let (key, note) = word.split_once('=')?;
        notes.insert(unescape(key), unescape(note));
    }
    Some(notes)
}

/// One word of ASCII that stands for any text.
pub(super) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string().replace(' ', "+")
}

pub(super) fn unescape(word: &str) -> String {
    percent_decode_str(&word.replace('+', " ")).decode_utf8_lossy().into_owned()
}
