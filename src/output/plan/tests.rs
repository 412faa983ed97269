use super::*;

/// A situation that owns its parts. Files are given as names with their text.
#[derive(Default)]
struct OwnedSituation {
    listed: Vec<Entry>,
    is_merging: bool,
    surrendered: Vec<Entry>,
    claims: HashMap<String, Claim<'static>>,
    outputs: Vec<Entry>,
    shared: Vec<Entry>,
    disk: HashMap<String, Found>,
    force: bool,
    takes_over: bool,
}

type Files<'a> = &'a [(&'a str, &'a str)];

fn entries(files: Files) -> Vec<Entry> {
    files.iter().map(|(path, text)| Entry { path: path.to_string(), digest: Digest::of(text.as_bytes()) }).collect()
}

fn file(text: &str) -> FoundFile {
    let digests = Digest::with_any_line_ends(text.as_bytes());
    FoundFile { digests, is_text: true, has_conflict_markers: text.starts_with("<<<<<<<"), ..FoundFile::default() }
}

fn folder(listed: Files, disk: Files, outputs: Files) -> OwnedSituation {
    OwnedSituation {
        listed: entries(listed),
        outputs: entries(outputs),
        disk: disk.iter().map(|(path, text)| (path.to_string(), Found::File(file(text)))).collect(),
        ..OwnedSituation::default()
    }
}

impl OwnedSituation {
    fn with(mut self, path: &str, found: Found) -> Self {
        self.disk.insert(path.to_owned(), found);
        self
    }

    /// The plan as one line for each file.
    fn plan(&self) -> Vec<String> {
        let merging = self.listed.iter().filter(|_| self.is_merging).map(|entry| fold_case(&entry.path)).collect();
        let plan = plan(&Situation {
            listed: &self.listed,
            merging: &merging,
            surrendered: &self.surrendered,
            claims: &self.claims,
            outputs: &self.outputs,
            shared: &self.shared,
            disk: &self.disk,
            force: self.force,
            takes_over: self.takes_over,
            is_check: false,
        });
        let mut lines = Vec::new();
        lines.extend(plan.delete.iter().map(|path| format!("delete {path}")));
        lines.extend(plan.write.iter().map(|path| format!("write {path}")));
        lines.extend(plan.spare.iter().map(|(path, why)| format!("spare {path}: {why:?}")));
        lines.extend(plan.obstacles.iter().map(|(path, why)| format!("stop at {path}: {why:?}")));
        lines
    }

    fn forced_plan(self) -> Vec<String> {
        Self { force: true, ..self }.plan()
    }
}

#[test]
fn a_listed_file_is_replaced_or_deleted_whatever_its_line_ends() {
    for found in ["old\n", "old\r\n"] {
        let folder = folder(&[("a", "old\n"), ("b", "old\n")], &[("a", found), ("b", found)], &[("a", "new\n")]);
        assert_eq!(folder.plan(), ["delete b", "write a"]);
    }
}

#[test]
fn an_equal_file_is_adopted_and_an_empty_one_replaced() {
    let folder = folder(&[], &[("a", "new\r\n"), ("b", "")], &[("a", "new\n"), ("b", "new"), ("c", "new")]);
    assert_eq!(folder.plan(), ["write b", "write c"]);
}

#[test]
fn any_other_file_stops_the_atlas_or_stays() {
    let listed = [("a", "old"), ("c", "old"), ("d", "old")];
    let disk = [("a", "mine"), ("b", "mine"), ("c", "mine"), ("d", "")];
    let folder = folder(&listed, &disk, &[("a", "new"), ("b", "new")]);
    assert_eq!(folder.plan(), ["spare c: Changed", "spare d: Changed", "stop at a: Changed", "stop at b: Unlisted"]);
    assert_eq!(folder.forced_plan(), ["write a", "write b", "spare c: Changed", "spare d: Changed"]);
}

#[test]
fn a_merge_frees_the_listed_files_and_no_others() {
    let listed = [("a", "ours"), ("b", "ours"), ("b", "theirs"), ("c", "ours"), ("d", "ours")];
    let disk = [("a", "mixed"), ("b", "theirs"), ("c", "<<<<<<<"), ("d", "mine"), ("e", "<<<<<<<")];
    let folder = OwnedSituation { is_merging: true, ..folder(&listed, &disk, &[("a", "new"), ("e", "new")]) };
    assert_eq!(folder.plan(), ["delete b", "delete c", "write a", "spare d: Changed", "stop at e: Unlisted"]);
}

#[test]
fn a_page_that_neither_side_of_a_merge_has_was_retouched() {
    let page = |content| Found::File(FoundFile { is_text: false, ..file(content) });
    let folder = OwnedSituation {
        is_merging: true,
        ..folder(&[("a", "ours"), ("b", "ours")], &[], &[("a", "new"), ("b", "new")])
    };
    assert_eq!(folder.with("a", page("ours")).with("b", page("mine")).plan(), ["write a", "stop at b: Changed"]);
}

#[test]
fn conflict_markers_count_only_while_the_manifest_has_them() {
    let folder = folder(&[("a", "old"), ("b", "old")], &[("a", "<<<<<<<"), ("b", "<<<<<<<")], &[("a", "new")]);
    assert_eq!(folder.plan(), ["spare b: Changed", "stop at a: Changed"]);
}

#[test]
fn force_gets_past_nothing_but_files() {
    let read_only = Found::File(FoundFile { is_read_only: true, ..file("old") });
    let others =
        [(Found::Input, "Input"), (Found::Folder, "Folder"), (Found::Special, "Special"), (read_only, "ReadOnly")];
    for (found, why) in others {
        let folder = folder(&[("a", "old")], &[], &[("a", "new")]).with("a", found);
        assert_eq!(folder.forced_plan(), [format!("stop at a: {why}")]);
    }
}

#[test]
fn a_leftover_that_is_an_input_a_link_or_read_only_is_not_deleted() {
    let folder = folder(&[("a", "old"), ("b", "old"), ("c", "old")], &[], &[])
        .with("a", Found::Input)
        .with("b", Found::File(FoundFile { is_linked: true, ..file("old") }))
        .with("c", Found::File(FoundFile { is_read_only: true, ..file("old") }));
    assert_eq!(folder.forced_plan(), ["spare b: Linked", "stop at c: ReadOnly"]);
}

#[test]
fn a_read_only_file_that_is_up_to_date_is_no_obstacle() {
    let folder =
        folder(&[], &[], &[("a", "new")]).with("a", Found::File(FoundFile { is_read_only: true, ..file("new") }));
    assert!(folder.plan().is_empty());
}

#[test]
fn the_files_of_an_atlas_that_stays_are_neither_replaced_nor_deleted() {
    let mut folder = folder(&[("a", "old"), ("B", "old")], &[("a", "old"), ("B", "old")], &[("A", "new")]);
    folder.claims = ["a", "b"].map(|name| (name.to_owned(), Claim { atlas: "ui", digest: Digest::of(b"old") })).into();
    assert_eq!(folder.forced_plan(), [r#"stop at A: OtherAtlas("ui")"#]);
}

#[test]
fn a_leftover_that_another_atlas_lists_with_other_content_makes_way_for_that_atlas() {
    let mut folder = folder(&[("a", "ours")], &[("a", "ours")], &[]);
    folder.claims.insert("a".to_owned(), Claim { atlas: "ui", digest: Digest::of(b"theirs") });
    assert_eq!(folder.plan(), ["delete a"]);
}

#[test]
fn the_files_of_an_atlas_that_goes_are_replaced_and_not_deleted() {
    let mut folder = folder(&[("b", "old")], &[("a", "old"), ("b", "old")], &[("a", "new")]);
    folder.surrendered = entries(&[("a", "old"), ("b", "old")]);
    assert_eq!(folder.plan(), ["write a"]);
}

#[test]
fn taking_an_atlas_from_another_owner_deletes_nothing() {
    let files = [("a", "old"), ("b", "old")];
    let folder = OwnedSituation { takes_over: true, ..folder(&files, &files, &[("a", "new")]) };
    assert_eq!(folder.forced_plan(), ["write a", "spare b: OtherOwner"]);
}

#[test]
fn a_shared_file_replaces_what_it_has_taken_in() {
    let mut folder = folder(&[], &[("a", "mine"), ("b", "same")], &[]);
    folder.shared = entries(&[("a", "mine and ours"), ("b", "same")]);
    assert_eq!(folder.plan(), ["write a"]);
}

/// On such a file system both spellings find the one file, so deleting the old name alone would lose it.
#[test]
fn a_name_that_changes_in_case_or_unicode_form_is_written_again() {
    for (old, new) in [("Sword", "sword"), ("e\u{301}pe\u{301}e", "épée")] {
        let folder = folder(&[(old, "same")], &[(old, "same"), (new, "same")], &[(new, "same")]);
        assert_eq!(folder.plan(), [format!("delete {old}"), format!("write {new}")]);
    }
}

#[test]
fn two_outputs_cannot_differ_only_in_case() {
    assert_eq!(folder(&[], &[], &[("a", "one"), ("A", "two")]).plan(), ["write a", "stop at A: Duplicate"]);
}
