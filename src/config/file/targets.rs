//! Reads the `[target.NAME]` tables of a config, and lays each over the atlases.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use toml::de::DeTable;

use super::Target;
use super::reader::{ConfigReader, Level, TABLE_VALUED_KEYS, section};
use crate::config::toml_values::{TomlValue, word};
use crate::config::{Settings, Subfolder, check_name};
use crate::model::{Diagnostic, diagnostic};
use crate::support::sorting::Sorting;
use crate::support::wording::suggestion;
use crate::support::{files, limits, names};

/// The options that name a folder to write to. No target inherits them, since two targets cannot share a folder.
const FOLDER_KEYS: [&str; 2] = ["output", "preview"];

/// One `[target.NAME]` table, before it is read.
struct TargetTable<'t> {
    name: &'t str,
    /// The line of its heading.
    line: usize,
    keys: &'t DeTable<'t>,
}

/// What a target and those that it inherits from set. Each [`Settings`] holds only what its tables state.
#[derive(Clone, Default)]
struct Layers {
    of_all_atlases: Settings,
    /// By the name of an atlas's table, and then of one of its subfolders if it is for that alone.
    of_one_atlas: HashMap<(String, Option<String>), Settings>,
    /// The names of the tables that `input = []` leaves out.
    left_out: HashSet<String>,
}

impl ConfigReader<'_> {
    /// Reads every `[target.NAME]` table. `atlases` are the tables of the config, which each target changes.
    pub(super) fn read_targets(&mut self, tables: &TomlValue, atlases: &[(String, Settings)]) -> Vec<Target> {
        let tables = self.target_tables(tables);
        let mut layers: Vec<Option<Layers>> = vec![None; tables.len()];
        for (index, parent) in self.in_order_of_inheritance(&tables) {
            let mut own = parent.and_then(|parent| layers[parent].clone()).unwrap_or_default();
            self.read_layers(&tables[index], &mut own, atlases);
            layers[index] = Some(own);
        }
        let mut targets = Vec::new();
        for (table, layers) in tables.iter().zip(layers) {
            let layers = layers.unwrap_or_default();
            let kept = atlases.iter().filter(|(name, _)| !layers.left_out.contains(name));
            let changed: Vec<_> =
                kept.map(|(name, settings)| (name.clone(), layers.applied(table.name, name, settings))).collect();
            if changed.is_empty() && !atlases.is_empty() {
                let cause = format!("the target `{}` leaves out every atlas", table.name);
                self.report_at_line(table.line, diagnostic!(InvalidConfig, "{cause}; keep one, or remove the target"));
            }
            targets.push(Target { name: table.name.to_owned(), atlases: changed });
        }
        self.refuse_shared_folders(&tables, &targets);
        targets
    }

    /// The tables under `target` whose names can be those of folders.
    fn target_tables<'t>(&mut self, tables: &'t TomlValue) -> Vec<TargetTable<'t>> {
        let expected = "a table such as [target.web]";
        let mut found = Vec::new();
        for (name, keys) in self.ok_or_report(tables.span(), "target", section(tables, expected)).into_iter().flatten()
        {
            let heading = format!("target.{}", name.get_ref());
            if found.len() == limits::TARGETS {
                let fault =
                    diagnostic!(PastLimit, "the config is past the limit of {} targets; split it", limits::TARGETS);
                self.report(name.span(), &heading, fault);
                break;
            }
            let checked = check_name(name.get_ref()).and(section(keys, expected));
            if let Some(keys) = self.ok_or_report(name.span(), &heading, checked) {
                found.push(TargetTable { name: name.get_ref(), line: self.line_of(name.span().start), keys });
            }
        }
        found
    }

    /// The index of each target with that of its parent, parents first. A faulty `inherits` is reported and ignored.
    fn in_order_of_inheritance(&mut self, tables: &[TargetTable]) -> Vec<(usize, Option<usize>)> {
        let mut parents = Vec::new();
        for table in tables {
            let value = table.keys.get("inherits");
            parents
                .push(value.and_then(|value| self.ok_or_report(value.span(), "inherits", parent_index(value, tables))));
        }
        let mut depths = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            let ancestors = std::iter::successors(parents[index], |&ancestor| parents[ancestor]);
            let chain: Vec<usize> = ancestors.take(tables.len()).collect();
            if let Some(length) = chain.iter().position(|&ancestor| ancestor == index) {
                let circle: Vec<&str> = chain[..=length].iter().map(|&ancestor| tables[ancestor].name).collect();
                let circle = circle.join(" inherits ");
                let fault =
                    diagnostic!(InvalidConfig, "this is a circle: {} inherits {circle}; remove one", table.name);
                self.report(table.keys["inherits"].span(), "inherits", fault);
                parents[index] = None;
            }
            depths.push(chain.len());
        }
        let mut order: Vec<(usize, Option<usize>)> = parents.into_iter().enumerate().collect();
        order.order_by_key(|&(index, _)| depths[index]);
        order
    }

    /// Reports the keys of a target that are meant for one atlas, and returns the others.
    fn keys_for_all_atlases<'t>(&mut self, target: &TargetTable<'t>, atlases: &[(String, Settings)]) -> DeTable<'t> {
        let mut others = DeTable::new();
        for (key, value) in target.keys {
            let name = key.get_ref().as_ref();
            let is_misplaced_table =
                value.get_ref().is_table() && name != "atlas" && !TABLE_VALUED_KEYS.contains(&name);
            if is_misplaced_table && atlases.iter().any(|(table, _)| table == name) {
                let fault =
                    diagnostic!(UnknownKey, "unknown key; for the atlas, write [target.{}.atlas.{name}]", target.name);
                self.report(key.span(), name, fault);
            } else if name == "input" && is_empty_list(value) {
                let fix = format!("to leave one out, move it to [target.{}.atlas.NAME]", target.name);
                self.report(key.span(), name, diagnostic!(InvalidConfig, "this would leave out every atlas; {fix}"));
            } else {
                others.insert(key.clone(), value.clone());
            }
        }
        others
    }

    /// Reads a target's own keys into the `layers` that it inherits.
    fn read_layers(&mut self, target: &TargetTable, layers: &mut Layers, atlases: &[(String, Settings)]) {
        for layer in layers.of_one_atlas.values_mut().chain([&mut layers.of_all_atlases]) {
            layer.options.stated.retain(|field, _| !FOLDER_KEYS.contains(field));
        }
        let keys = &self.keys_for_all_atlases(target, atlases);
        self.read_keys(keys, &mut layers.of_all_atlases, Level::Target);
        for clip in &mut layers.of_all_atlases.clips {
            clip.is_shared = atlases.len() > 1;
        }
        for (name, keys) in self.subtables(keys, "atlas", "a table such as [target.web.atlas.ui]") {
            let table = name.get_ref().to_string();
            if let Err(fault) = check_atlas_exists(&table, keys, atlases) {
                self.report(name.span(), &format!("atlas.{table}"), fault);
                continue;
            }
            self.read_keys(keys, layers.of_one_atlas.entry((table.clone(), None)).or_default(), Level::Atlas);
            match keys.get("input") {
                Some(input) if is_empty_list(input) => layers.left_out.insert(table.clone()),
                Some(_) => layers.left_out.remove(&table),
                None => false,
            };
            for (folder, keys) in self.subtables(keys, "folder", "a table such as [target.web.atlas.levels.folder.sky]")
            {
                let folder = names::normalize(folder.get_ref()).into_owned();
                let layer = layers.of_one_atlas.entry((table.clone(), Some(folder))).or_default();
                self.read_keys(keys, layer, Level::Subfolder);
            }
        }
    }

    /// Reports each target that writes to a folder of an earlier one.
    fn refuse_shared_folders(&mut self, tables: &[TargetTable], targets: &[Target]) {
        let mut writers: HashMap<String, &str> = HashMap::new();
        for (table, target) in tables.iter().zip(targets) {
            let mut folders: Vec<(PathBuf, usize)> = Vec::new();
            for settings in target.atlases.iter().flat_map(|(_, settings)| settings.all()) {
                let options = &settings.options;
                let line_of = |key| options.place_of(key).map_or(0, |place| place.line).max(table.line);
                folders.push((options.output.clone(), line_of("output")));
                folders.extend(options.preview.clone().map(|preview| (preview, line_of("preview"))));
            }
            folders.order();
            folders.dedup_by(|later, earlier| later.0 == earlier.0);
            for (folder, line) in folders {
                // Windows and macOS do not tell case apart.
                let key = names::fold_case(&files::resolve(&folder).to_string_lossy());
                let writer = *writers.entry(key).or_insert(table.name);
                if writer != table.name {
                    let cause =
                        format!("the targets `{writer}` and `{}` both write to {}", table.name, folder.display());
                    self.report_at_line(line, diagnostic!(OutputClash, "{cause}; give each a folder of its own"));
                }
            }
        }
    }
}

impl Layers {
    /// The settings of the atlas's table `table` in the target `target`.
    fn applied(&self, target: &str, table: &str, base: &Settings) -> Settings {
        let mut settings = base.clone();
        settings.subfolders.extend(self.new_subfolders(table, base));
        let of_table = self.of_one_atlas.get(&(table.to_owned(), None));
        settings.change_all(|settings| {
            let options = &mut settings.options;
            options.output.push(target);
            options.preview.iter_mut().for_each(|preview| preview.push(target));
        });
        for layer in [&self.of_all_atlases].into_iter().chain(of_table) {
            settings.override_with(layer);
            let mut inherited = layer.clone();
            inherited.make_subfolder();
            for subfolder in &mut settings.subfolders {
                subfolder.settings.override_with(&inherited);
            }
        }
        for subfolder in &mut settings.subfolders {
            if let Some(layer) = self.of_one_atlas.get(&(table.to_owned(), Some(subfolder.folder.clone()))) {
                subfolder.settings.override_with(layer);
                if layer.options.is_set("name") {
                    subfolder.atlas.clone_from(&layer.options.name);
                }
            }
        }
        settings
    }

    /// The subfolders of a table that only the target has settings for, in a fixed order.
    fn new_subfolders(&self, table: &str, base: &Settings) -> Vec<Subfolder> {
        let of_table = self.of_one_atlas.keys().filter(|(name, _)| name == table);
        let mut folders: Vec<&String> = of_table.filter_map(|(_, folder)| folder.as_ref()).collect();
        folders.retain(|&folder| base.subfolders.iter().all(|known| known.folder != *folder));
        folders.order();
        let new = |folder: &String| {
            let mut settings = Settings { subfolders: Vec::new(), ..base.clone() };
            settings.make_subfolder();
            Subfolder { folder: folder.clone(), atlas: folder.clone(), settings }
        };
        folders.into_iter().map(new).collect()
    }
}

/// The index of the target that an `inherits` names.
fn parent_index(value: &TomlValue, tables: &[TargetTable]) -> Result<usize, Diagnostic> {
    let name = word(value)?;
    tables.iter().position(|table| table.name == name).ok_or_else(|| {
        let hint = suggestion(&name, tables.iter().map(|table| table.name));
        diagnostic!(InvalidConfig, "there is no target `{name}`{hint}")
    })
}

fn is_empty_list(value: &TomlValue) -> bool {
    value.get_ref().as_array().is_some_and(|items| items.is_empty())
}

/// Fails unless the config has a table of this name. `keys` are what a target sets for it.
fn check_atlas_exists(name: &str, keys: &DeTable, atlases: &[(String, Settings)]) -> Result<(), Diagnostic> {
    let tables: Vec<&str> = atlases.iter().map(|(table, _)| table.as_str()).collect();
    if tables.contains(&name) {
        return Ok(());
    }
    let mut hint = suggestion(name, tables.iter().copied());
    if hint.is_empty()
        && let Some((table, _)) = atlases.iter().find(|(_, settings)| settings.options.per_folder)
    {
        hint = if keys.contains_key("overlay") {
            format!("; for a subfolder, write atlas.{table}.overlay, and give that overlay a subfolder `{name}`")
        } else if keys.get("input").is_some_and(is_empty_list) {
            format!("; to leave out a subfolder, add `{name}` to atlas.{table}.exclude")
        } else {
            format!("; for a subfolder, write atlas.{table}.folder.{name}")
        };
    }
    let known = if tables.is_empty() { String::new() } else { format!(", only {}", tables.join(", ")) };
    Err(diagnostic!(InvalidConfig, "the config has no [atlas.{name}]{known}{hint}"))
}
