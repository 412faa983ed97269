//! A project on the disk, and the model's knowledge of which files in it are the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::dice::Dice;
use crate::support::*;

pub type Tree = BTreeMap<String, Vec<u8>>;

pub const CONFIG: &str = "atlasmith.toml";
/// The input of a `--per-folder` command, which writes to `out` as the config does.
pub const DLC: &str = "dlc/art";

/// The folder that a target may lay over its inputs.
pub const OVERLAY: &str = "de/art";

/// The keys of a table, with their values as TOML.
pub type Table = BTreeMap<&'static str, &'static str>;

pub type Tables = BTreeMap<&'static str, Table>;

pub struct World {
    pub dice: Dice,
    pub diary: Vec<String>,
    scratch: Sandbox,
    folder: String,
    pub tables: Tables,
    pub targets: Tables,
    /// The tables and the targets with which a build last succeeded.
    pub good_config: (Tables, Tables),
    /// A target that is built alone before the next full build.
    pub lone_target: Option<&'static str>,
    /// The files that the user has made or edited.
    pub own: Tree,
    /// Those of the own files that make a run fail.
    pub obstacles: Vec<String>,
    /// The outputs of earlier steps, to merge with.
    pub branches: Vec<Tree>,
    /// Whether the next run has `--force`.
    pub force: bool,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let tables = BTreeMap::from([("all", Table::from([("input", "'art'")]))]);
        let mut world = Self {
            dice: Dice(seed),
            diary: Vec::new(),
            scratch: Sandbox::new(),
            folder: "game".into(),
            good_config: (tables.clone(), Tables::new()),
            tables,
            targets: Tables::new(),
            lone_target: None,
            own: Tree::new(),
            obstacles: Vec::new(),
            branches: Vec::new(),
            force: false,
        };
        for path in ["art/hero/first.png", "art/ui/first.png", "dlc/art/boss/first.png", "de/art/first.png"] {
            let picture = world.picture(12);
            world.save(path, picture);
        }
        world.save_config();
        world
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path(&self.folder)
    }

    pub fn tree(&self) -> Tree {
        files_in(&self.root())
    }

    /// The files that runs have written, or that merges have made of those.
    pub fn outputs(&self) -> Tree {
        let mut tree = self.tree();
        tree.retain(|path, _| !self.own.contains_key(path));
        tree
    }

    /// From few enough that there are duplicates.
    pub fn picture(&mut self, longest_side: usize) -> Vec<u8> {
        let [w, h] = [(); 2].map(|()| (longest_side - self.dice.below(3) * 3) as u32);
        png_bytes(&pattern(w, h, self.dice.below(6) as u32))
    }

    /// Whether a file could be written there.
    pub fn has_room_for(&self, path: &str) -> bool {
        let place = self.root().join(path);
        !place.is_dir() && !place.ancestors().skip(1).any(Path::is_file)
    }

    pub fn write(&self, path: &str, bytes: &[u8]) {
        self.scratch.write(self.root().join(path), bytes);
    }

    /// Writes a file of the user's.
    pub fn save(&mut self, path: &str, bytes: Vec<u8>) {
        self.write(path, &bytes);
        self.own.insert(path.to_owned(), bytes);
    }

    /// As git does, it removes the folders that become empty.
    pub fn delete(&mut self, path: &str) {
        let place = self.root().join(path);
        fs::remove_file(&place).unwrap();
        let _ = place.ancestors().skip(1).try_for_each(fs::remove_dir);
        self.own.remove(path);
    }

    pub fn move_project(&mut self) {
        let old = self.root();
        self.folder = format!("place{}/game{0}", self.diary.len());
        fs::create_dir(self.root().parent().unwrap()).unwrap();
        fs::rename(old, self.root()).unwrap();
    }

    pub fn config_text(&self) -> String {
        let mut text = String::new();
        for (kind, tables) in [("atlas", &self.tables), ("target", &self.targets)] {
            for (name, keys) in tables {
                text += &format!("[{kind}.{name}]\n");
                text.extend(keys.iter().map(|(key, value)| format!("{key} = {value}\n")));
            }
        }
        text
    }

    pub fn save_config(&mut self) {
        self.save(CONFIG, self.config_text().into());
    }

    /// The output folders of a table, one for each target.
    pub fn outputs_of(&self, table: &Table) -> Vec<String> {
        let output = table.get("output").unwrap_or(&"out").trim_matches('\'');
        if self.targets.is_empty() {
            return vec![output.to_owned()];
        }
        let of_target = |(name, target): (&&str, &Table)| match target.get("output") {
            Some(own) => own.trim_matches('\'').to_owned(),
            None => format!("{output}/{name}"),
        };
        self.targets.iter().map(of_target).collect()
    }

    /// Whether this is an image in a folder that a table or the command takes art from.
    pub fn is_among_art(&self, path: &str) -> bool {
        let inputs = self.tables.values().map(|table| table["input"].trim_matches('\''));
        path.ends_with(".png") && inputs.chain([DLC, OVERLAY]).any(|input| Path::new(path).starts_with(input))
    }
}
