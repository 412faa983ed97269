//! Text in which git has left conflict markers.

/// The text as each side of the merge has it, or none if it holds no conflict.
pub(crate) fn sides(text: &str) -> Option<[String; 2]> {
    let mut sides = [String::new(), String::new()];
    let (mut goes_to, mut has_conflict) = ([true, true], false);
    for line in text.split_inclusive('\n') {
        let is_inside = goes_to != [true, true];
        if line.starts_with("<<<<<<<") {
            goes_to = [true, false];
        } else if is_inside && line.starts_with("|||||||") {
            // What both sides started from.
            goes_to = [false, false];
        } else if is_inside && line.starts_with("=======") {
            goes_to = [false, true];
        } else if is_inside && line.starts_with(">>>>>>>") {
            (goes_to, has_conflict) = ([true, true], true);
        } else {
            for (side, is_wanted) in sides.iter_mut().zip(goes_to) {
                if is_wanted {
                    side.push_str(line);
                }
            }
        }
    }
    has_conflict.then_some(sides)
}

/// Whether these bytes are text that holds a conflict.
pub(crate) fn has_conflict(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| text.contains("<<<<<<<") && sides(text).is_some())
}

/// The two sides, or else the one text.
pub(crate) fn versions(text: String) -> Vec<String> {
    sides(&text).map_or_else(|| vec![text], Vec::from)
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
