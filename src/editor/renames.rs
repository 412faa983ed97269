//! Follows each file of art by its content while the editor runs, and so knows which have been renamed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::history::hash_of;
use super::project::Project;
use crate::config::SpriteSettings;

/// Every file that the editor has seen, by the name of its table.
#[derive(Default)]
pub(super) struct Renames {
    tables: HashMap<String, Vec<Tracked>>,
    /// How many states of the project have been noted.
    clock: u64,
    /// The last time at which the config had each text, by its hash.
    texts: HashMap<u64, u64>,
    /// How often a file has been found under a new path.
    pub count: u64,
}

/// A file that is now called otherwise. Paths are those inside the input folder.
pub(super) struct Move<'r> {
    pub from: &'r str,
    pub to: &'r str,
    /// Whether its sprites are cells or frames, whose names start with that of the file.
    pub has_parts: bool,
    /// The settings of each of its sprites when the config last knew it by its path.
    pub settings: &'r [Arc<SpriteSettings>],
}

/// One file, through all its names and repaintings.
struct Tracked {
    /// Where it was last seen.
    path: String,
    is_there: bool,
    hash: u128,
    has_parts: bool,
    /// The time at which it was first seen.
    born: u64,
    /// The time at which it was last found under a new path.
    moved: u64,
    /// See [`Move::settings`].
    settings: Vec<Arc<SpriteSettings>>,
    names: Names,
}

/// The paths by which the texts of the config know a file.
#[derive(Clone, Default)]
struct Names {
    present: Known,
    /// Each earlier state, after the time at which it was replaced, since an undo brings an earlier text back.
    replaced: Vec<(u64, Known)>,
}

/// The paths by which one text of the config may know a file.
#[derive(Clone, Default, PartialEq)]
struct Known {
    /// The path that means this file. A file that is newer than the text has none.
    path: Option<String>,
    /// Its paths before that, which the text may still have.
    former_paths: Vec<String>,
}

/// A file as one state of the project has it.
#[derive(Clone, Copy)]
struct Seen {
    hash: u128,
    has_parts: bool,
}

impl Renames {
    /// Takes note of a new state of the project.
    ///
    /// A new text of the config is taken to call the files by their present paths, unless it `keeps_old_names`. A text
    /// that has been there before means what it meant then, and knows newer files by their present paths.
    pub fn note(&mut self, project: &Project, keeps_old_names: bool) {
        self.clock += 1;
        let text_last_seen = self.texts.insert(hash_of(project.text.as_bytes()), self.clock);
        let mut seen: HashMap<&str, BTreeMap<&str, Seen>> = HashMap::new();
        let mut settings: HashMap<(&str, &str), Vec<Arc<SpriteSettings>>> = HashMap::new();
        for atlas in &project.atlases {
            self.tables.entry(atlas.table.clone()).or_default();
            let files = seen.entry(&atlas.table).or_default();
            for sprite in &atlas.sprites {
                let Some(hash) = sprite.file_hash else { continue };
                files.insert(&sprite.file_path, Seen { hash, has_parts: sprite.path() != sprite.file_path });
                settings.entry((&atlas.table, &sprite.file_path)).or_default().push(Arc::clone(&sprite.settings));
            }
        }
        for (table, tracked) in &mut self.tables {
            self.count += follow(tracked, seen.remove(table.as_str()).unwrap_or_default(), self.clock);
            match text_last_seen {
                Some(then) => {
                    tracked.iter_mut().for_each(|file| file.names.go_back(then, self.clock));
                    if then + 1 < self.clock && !keeps_old_names {
                        take_free_paths_as_known(tracked, self.clock);
                    }
                }
                None if keeps_old_names => {}
                None => take_paths_as_known(tracked, self.clock),
            }
            for file in tracked.iter_mut().filter(|file| file.is_there && !file.has_arrived()) {
                file.settings = settings.get_mut(&(table, &file.path)).map(std::mem::take).unwrap_or_default();
            }
        }
    }

    /// Notes that the user is writing this text now. It is about the art as that is now, even if it was there before.
    pub fn note_edit(&mut self, text: &str) {
        self.texts.remove(&hash_of(text.as_bytes()));
    }

    /// Notes that the config now calls every file by its present path, but for renamed ones that it has only now let in.
    pub fn note_carry_over(&mut self) {
        for file in self.tables.values_mut().flatten().filter(|file| file.is_there && file.moved < self.clock) {
            file.names.replace(Known::only_as(&file.path), self.clock);
        }
    }

    /// Forgets all renames, so that every text of the config means the files that have those names now.
    pub fn forget(&mut self) {
        for file in self.tables.values_mut().flatten() {
            file.names = Names { present: Known::only_as(&file.path), replaced: Vec::new() };
        }
    }

    /// The files of a table that the config may know by other names.
    pub fn moves(&self, table: &str) -> Vec<Move<'_>> {
        let mut moves = Vec::new();
        for file in self.present_files(table) {
            let known = &file.names.present;
            for from in known.former_paths.iter().chain(&known.path).filter(|from| **from != file.path) {
                moves.push(Move { from, to: &file.path, has_parts: file.has_parts, settings: &file.settings });
            }
        }
        moves
    }

    /// The paths of the files of a table that have come there since the config was written, renamed or new.
    pub fn arrivals(&self, table: &str) -> HashSet<&str> {
        self.present_files(table).filter(|file| file.has_arrived()).map(|file| file.path.as_str()).collect()
    }

    fn present_files(&self, table: &str) -> impl Iterator<Item = &Tracked> {
        self.tables.get(table).into_iter().flatten().filter(|file| file.is_there)
    }
}

impl Known {
    fn only_as(path: &str) -> Self {
        Self { path: Some(path.to_owned()), former_paths: Vec::new() }
    }
}

impl Names {
    fn replace(&mut self, known: Known, now: u64) {
        if known != self.present {
            self.replaced.push((now, std::mem::replace(&mut self.present, known)));
        }
    }

    /// Makes the file known as it was known `then`.
    fn go_back(&mut self, then: u64, now: u64) {
        if let Some((_, known)) = self.replaced.iter().find(|(time, _)| *time > then).cloned() {
            self.replace(known, now);
        }
    }
}

impl Tracked {
    /// Whether the config does not know the file by its present path.
    fn has_arrived(&self) -> bool {
        self.names.present.path.as_ref() != Some(&self.path)
    }

    /// The path that the config knows the file by, if it has another now.
    fn old_path(&self) -> Option<&str> {
        self.names.present.path.as_deref().filter(|known| *known != self.path)
    }

    fn see(&mut self, path: &str, seen: Seen) {
        path.clone_into(&mut self.path);
        self.is_there = true;
        self.hash = seen.hash;
        self.has_parts |= seen.has_parts;
    }
}

/// Finds each tracked file among those that are there now, and starts to track the rest. Returns how many have moved.
fn follow(tracked: &mut Vec<Tracked>, mut unclaimed: BTreeMap<&str, Seen>, now: u64) -> u64 {
    // Most files are where they were. One that was there last time comes before one that had the path earlier.
    tracked.sort_by_key(|file| !file.is_there);
    for file in tracked.iter_mut() {
        let same = unclaimed.get(file.path.as_str()).filter(|seen| seen.hash == file.hash).copied();
        file.is_there = same.is_some();
        if let Some(seen) = same {
            file.has_parts |= seen.has_parts;
            unclaimed.remove(file.path.as_str());
        }
    }

    // Some have moved. Of equal pictures, each goes to the one with its own file name if it can.
    let mut moved = 0;
    for must_keep_name in [true, false] {
        let key = |path: &str, hash| (hash, must_keep_name.then(|| path.rsplit('/').next().map(str::to_owned)));
        let mut candidates: HashMap<_, Vec<&str>> = HashMap::new();
        for (&path, seen) in unclaimed.iter().rev() {
            candidates.entry(key(path, seen.hash)).or_default().push(path);
        }
        for file in tracked.iter_mut().filter(|file| !file.is_there) {
            if let Some(path) = candidates.get_mut(&key(&file.path, file.hash)).and_then(Vec::pop) {
                file.see(path, unclaimed.remove(path).expect("a candidate is unclaimed"));
                file.moved = now;
                moved += 1;
            }
        }
    }

    // Some were repainted.
    for file in tracked.iter_mut().filter(|file| !file.is_there) {
        if let Some((path, seen)) = unclaimed.remove_entry(file.path.as_str()) {
            file.see(path, seen);
        }
    }

    join_copies(tracked);
    tracked.extend(unclaimed.into_iter().map(|(path, Seen { hash, has_parts })| Tracked {
        path: path.to_owned(),
        is_there: true,
        hash,
        has_parts,
        born: now,
        moved: 0,
        settings: Vec::new(),
        names: Names::default(),
    }));
    moved
}

/// Lets a file that is gone live on as a later copy of it. To copy a file and then delete it is to rename it.
fn join_copies(tracked: &mut Vec<Tracked>) {
    let mut gone: HashMap<u128, usize> = HashMap::new();
    gone.extend(tracked.iter().zip(0..).filter(|(file, _)| !file.is_there).map(|(file, index)| (file.hash, index)));
    let mut originals = HashSet::new();
    for index in 0..tracked.len() {
        let copy = &tracked[index];
        let Some(&original) = gone.get(&copy.hash) else { continue };
        if copy.is_there && copy.born > tracked[original].born && copy.old_path().is_none() {
            gone.remove(&copy.hash);
            originals.insert(original);
            tracked[index].names = tracked[original].names.clone();
            tracked[index].settings = tracked[original].settings.clone();
        }
    }
    let mut indexes = 0..;
    tracked.retain(|_| indexes.next().is_some_and(|index| !originals.contains(&index)));
}

/// Notes that the config has changed while the files had their present paths.
///
/// If names have passed from some files to others, nobody can tell any more which files the config means by them.
fn take_paths_as_known(tracked: &mut [Tracked], now: u64) {
    if !tracked.iter().any(|file| file.is_there && file.has_arrived()) {
        return;
    }
    let present: HashSet<String> = tracked.iter().filter(|file| file.is_there).map(|file| file.path.clone()).collect();
    let moves: Vec<(&str, &str)> = tracked.iter().filter_map(|file| Some((file.old_path()?, &*file.path))).collect();
    let is_unclear = moves.iter().any(|&(from, _)| present.contains(from)) || has_folder_passed(&moves);
    for file in tracked.iter_mut().filter(|file| file.is_there) {
        let mut known = Known::only_as(&file.path);
        if !is_unclear {
            let earlier = file.names.present.former_paths.iter().map(String::as_str).chain(file.old_path());
            known.former_paths.extend(earlier.filter(|&path| !present.contains(path)).map(str::to_owned));
        }
        file.names.replace(known, now);
    }
}

/// Lets the config know each file that is newer than its text by its present path, unless that means another file.
fn take_free_paths_as_known(tracked: &mut [Tracked], now: u64) {
    let present = tracked.iter().filter(|file| file.is_there);
    let taken: HashSet<String> = present.filter_map(|file| file.names.present.path.clone()).collect();
    for file in tracked.iter_mut().filter(|file| file.is_there && file.names.present.path.is_none()) {
        if !taken.contains(&file.path) {
            file.names.replace(Known::only_as(&file.path), now);
        }
    }
}

/// Whether files have entered a folder that others have left.
fn has_folder_passed(moves: &[(&str, &str)]) -> bool {
    fn folder_of(path: &str) -> &str {
        path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
    let between_folders =
        moves.iter().map(|&(from, to)| (folder_of(from), folder_of(to))).filter(|(from, to)| from != to);
    let (left, entered): (HashSet<&str>, HashSet<&str>) = between_folders.unzip();
    !left.is_disjoint(&entered)
}
