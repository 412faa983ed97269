//! Follows each file of art by its content while the editor runs, and so knows which have been renamed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::project::Project;

/// Every file that the editor has seen, by the name of its table.
#[derive(Default)]
pub(super) struct Renames {
    tables: HashMap<String, Vec<Tracked>>,
    /// How many states of the project have been noted.
    clock: u64,
}

/// A file that is now called otherwise. Paths are those inside the input folder.
pub(super) struct Move<'r> {
    pub from: &'r str,
    pub to: &'r str,
    /// Whether another file is called `from` now, as after frames were renumbered.
    pub is_taken: bool,
    /// Whether its sprites are cells or frames, whose names start with that of the file.
    pub has_parts: bool,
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
    /// Its path when the config last changed.
    known_as: String,
    /// Its paths before that. The config may still have those, unless they have come to mean another file.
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
    pub fn note(&mut self, project: &Project, has_config_changed: bool) {
        self.clock += 1;
        let mut seen: HashMap<&str, BTreeMap<&str, Seen>> = HashMap::new();
        for atlas in &project.atlases {
            self.tables.entry(atlas.table.clone()).or_default();
            let files = seen.entry(&atlas.table).or_default();
            for sprite in &atlas.sprites {
                let Some(hash) = sprite.file_hash else { continue };
                files.insert(&sprite.file_path, Seen { hash, has_parts: sprite.path() != sprite.file_path });
            }
        }
        for (table, tracked) in &mut self.tables {
            follow(tracked, seen.remove(table.as_str()).unwrap_or_default(), self.clock);
            if has_config_changed {
                take_paths_as_known(tracked);
            }
        }
    }

    /// The files of a table that the config may know by other names.
    pub fn moves(&self, table: &str) -> Vec<Move<'_>> {
        let tracked = self.tables.get(table).map_or(&[][..], Vec::as_slice);
        let has_moved =
            |file: &&Tracked| file.is_there && (file.path != file.known_as || !file.former_paths.is_empty());
        let moved: Vec<&Tracked> = tracked.iter().filter(has_moved).collect();
        if moved.is_empty() {
            return Vec::new();
        }
        let present = present_paths(tracked);
        let mut moves = Vec::new();
        for file in moved {
            let former = file.former_paths.iter().filter(|path| !present.contains(path.as_str()));
            for from in former.chain([&file.known_as]).filter(|from| **from != file.path) {
                let is_taken = present.contains(from.as_str());
                moves.push(Move { from, to: &file.path, is_taken, has_parts: file.has_parts });
            }
        }
        moves
    }
}

impl Tracked {
    fn see(&mut self, path: &str, seen: Seen) {
        path.clone_into(&mut self.path);
        self.is_there = true;
        self.hash = seen.hash;
        self.has_parts |= seen.has_parts;
    }
}

/// Finds each tracked file among those that are there now, and starts to track the rest.
fn follow(tracked: &mut Vec<Tracked>, mut unclaimed: BTreeMap<&str, Seen>, now: u64) {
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
    for must_keep_name in [true, false] {
        let key = |path: &str, hash| (hash, must_keep_name.then(|| path.rsplit('/').next().map(str::to_owned)));
        let mut candidates: HashMap<_, Vec<&str>> = HashMap::new();
        for (&path, seen) in unclaimed.iter().rev() {
            candidates.entry(key(path, seen.hash)).or_default().push(path);
        }
        for file in tracked.iter_mut().filter(|file| !file.is_there) {
            if let Some(path) = candidates.get_mut(&key(&file.path, file.hash)).and_then(Vec::pop) {
                file.see(path, unclaimed.remove(path).expect("a candidate is unclaimed"));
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
        known_as: path.to_owned(),
        former_paths: Vec::new(),
    }));
}

/// Lets a file that is gone live on as a later copy of it. To copy a file and then delete it is to rename it.
fn join_copies(tracked: &mut Vec<Tracked>) {
    let mut gone: HashMap<u128, usize> = HashMap::new();
    gone.extend(tracked.iter().zip(0..).filter(|(file, _)| !file.is_there).map(|(file, index)| (file.hash, index)));
    let mut originals = HashSet::new();
    for index in 0..tracked.len() {
        let copy = &tracked[index];
        let Some(&original) = gone.get(&copy.hash) else { continue };
        if copy.is_there && copy.born > tracked[original].born && copy.path == copy.known_as {
            gone.remove(&copy.hash);
            originals.insert(original);
            tracked[index].known_as = tracked[original].known_as.clone();
            tracked[index].former_paths = tracked[original].former_paths.clone();
        }
    }
    let mut indexes = 0..;
    tracked.retain(|_| indexes.next().is_some_and(|index| !originals.contains(&index)));
}

/// Notes that the config has changed while the files had their present paths.
///
/// If paths have passed from one file to another, nobody can tell any more which file the config means by them.
fn take_paths_as_known(tracked: &mut [Tracked]) {
    if tracked.iter().all(|file| file.path == file.known_as) {
        return;
    }
    let present = present_paths(tracked);
    let is_unclear = tracked.iter().any(|file| file.path != file.known_as && present.contains(file.known_as.as_str()));
    for file in tracked.iter_mut().filter(|file| file.path != file.known_as) {
        let earlier = std::mem::replace(&mut file.known_as, file.path.clone());
        if !is_unclear {
            file.former_paths.push(earlier);
        }
    }
}

fn present_paths(tracked: &[Tracked]) -> HashSet<&str> {
    tracked.iter().filter(|file| file.is_there).map(|file| file.path.as_str()).collect()
}
