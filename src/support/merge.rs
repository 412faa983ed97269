//! Reads text in which git has left conflict markers.

/// The part of a text that a line is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    /// Outside any conflict.
    Common,
    Ours,
    /// What both sides started from.
    Base,
    Theirs,
}

/// The text as each side of the merge has it, or none if it holds no conflict.
pub(crate) fn sides(text: &str) -> Option<[String; 2]> {
    let mut ours = String::new();
    let mut theirs = String::new();
    let mut section = Section::Common;
    let mut has_conflict = false;
    for line in text.split_inclusive('\n') {
        let is_in_conflict = section != Section::Common;
        if line.starts_with("<<<<<<<") {
            section = Section::Ours;
        } else if is_in_conflict && line.starts_with("|||||||") {
            section = Section::Base;
        } else if is_in_conflict && line.starts_with("=======") {
            section = Section::Theirs;
        } else if is_in_conflict && line.starts_with(">>>>>>>") {
            section = Section::Common;
            has_conflict = true;
        } else {
            if matches!(section, Section::Common | Section::Ours) {
                ours.push_str(line);
            }
            if matches!(section, Section::Common | Section::Theirs) {
                theirs.push_str(line);
            }
        }
    }
    has_conflict.then_some([ours, theirs])
}

/// Whether these bytes are text that holds a conflict.
pub(crate) fn has_conflict(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| text.contains("<<<<<<<") && sides(text).is_some())
}

/// The two sides of a text that holds a conflict, or else the text alone.
pub(crate) fn versions(text: String) -> Vec<String> {
    match sides(&text) {
        Some(both) => both.into(),
        None => vec![text],
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_side_gets_the_common_lines_and_its_own() {
        let text = "a\n<<<<<<< HEAD\r\nb\n||||||| base\nx\n=======\nc\n>>>>>>> other\nd\n=======\n";
        assert_eq!(super::sides(text).unwrap(), ["a\nb\nd\n=======\n", "a\nc\nd\n=======\n"]);
        assert_eq!(super::sides("a\n=======\n"), None);
    }
}
