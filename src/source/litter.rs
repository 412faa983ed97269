//! Recognises, by their names, the files and folders that other programs leave among the art.

use std::path::Path;

use crate::support::names;

/// The folders in which systems and network drives keep thumbnails, snapshots and deleted files.
const SYSTEM_FOLDERS: [&str; 8] =
    ["__MACOSX", "@eaDir", "#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "@__thumb", "$RECYCLE.BIN"];

/// The remarks in brackets that mark a conflict even without a date, in lower case.
const CONFLICT_REMARKS: [&str; 3] = ["case conflict", "case clash", "selective sync conflict"];

/// The root of the word "conflict" in the languages in which sync programs name their copies.
const CONFLICT_WORDS: [&str; 8] = ["confli", "konfli", "конфли", "конфлі", "競合", "冲突", "衝突", "충돌"];

/// Whether a file or a folder is hidden, or belongs to the system.
pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || SYSTEM_FOLDERS.contains(&name)
}

/// Whether a file in `folder` is a paint program's backup, as `run~.png` is beside `run.png`.
pub(super) fn is_backup(folder: &Path, name: &str) -> bool {
    let (stem, extension) = names::split_extension(name);
    let Some(original) = stem.strip_suffix('~') else { return false };
    folder.join(format!("{original}.{extension}")).is_file()
}

/// Whether a sync program has made this file or folder to keep the other side of a conflict.
pub(super) fn is_conflict_copy(name: &str) -> bool {
    // Dropbox, Nextcloud, ownCloud and Seafile add a remark in brackets.
    if name.match_indices('(').any(|(start, _)| is_conflict_remark(&name[start + 1..].to_lowercase())) {
        return true;
    }
    if !name.contains("onflict") {
        return false;
    }
    // Syncthing and the older ownCloud add a time after the word, and Synology Drive adds one before it.
    let shape = digits_as_zeros(name);
    ["conflict-00000000-000000", "-000000-0000_Conflict", "-000000-0000_CaseConflict"]
        .iter()
        .any(|mark| shape.contains(mark))
}

/// Whether the text after an opening bracket, in lower case, tells of a conflict.
fn is_conflict_remark(remark: &str) -> bool {
    if remark.contains("conflicted copy") || CONFLICT_REMARKS.iter().any(|words| is_whole_remark(remark, words)) {
        return true;
    }
    CONFLICT_WORDS.iter().any(|word| remark.contains(word)) && digits_as_zeros(remark).contains("0000-00-00")
}

/// Whether a remark is these words, with at most a count or a time after them.
fn is_whole_remark(remark: &str, words: &str) -> bool {
    let Some(rest) = remark.strip_prefix(words) else { return false };
    let rest = rest.strip_prefix(" from").unwrap_or(rest);
    rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-').starts_with(')')
}

/// The text with every digit replaced by 0, so that any date can be found by its form.
fn digits_as_zeros(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "0")
}
