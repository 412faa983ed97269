//! One search for several tables that each `include` a part of the same folders. A search for each would take as long
//! as the tables times the files.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::hints::without_extensions;
use super::maps::split_map_suffix;
use super::select::{InputPath, bare_stem, stems_for_maps, unused_include_warning};
use super::{Listing, SourceFile};
use crate::config::{Globs, Options, Settings};
use crate::model::Code;

/// Tables whose searches differ only in `include`.
pub(crate) struct SharedSearch {
    /// The index of each among all tables.
    pub tables: Vec<usize>,
    /// The settings of a search that finds the files of them all. Its `include` has their globs, table after table.
    pub settings: Settings,
    /// For each of those globs, the index in `tables` of the table that it is from.
    owners: Vec<usize>,
}

impl SharedSearch {
    /// The searches that two or more of these tables can share.
    pub fn among<'a>(tables: impl Iterator<Item = &'a Settings>) -> Vec<Self> {
        let mut searches: HashMap<String, Self> = HashMap::new();
        for (index, table) in tables.enumerate().filter(|(_, table)| can_share(table)) {
            let Options { prefix_folder, exclude, input_types, map, include, .. } = &table.options;
            let key = format!("{:?}", (&table.inputs, prefix_folder, exclude, input_types, map));
            let search = searches.entry(key).or_insert_with(|| {
                let options = Options { include: Vec::new(), ..table.options.clone() };
                let settings = Settings { inputs: table.inputs.clone(), options, ..Settings::default() };
                Self { tables: Vec::new(), settings, owners: Vec::new() }
            });
            search.settings.options.include.extend_from_slice(include);
            search.owners.extend(include.iter().map(|_| search.tables.len()));
            search.tables.push(index);
        }
        searches.into_values().filter(|search| search.tables.len() > 1).collect()
    }

    /// Divides what the search has `found` into the listings that the tables' own searches would have given.
    ///
    /// Returns `None` if something is faulty. Each table then searches for itself, to learn whether that concerns it.
    pub fn divide(&self, found: &Listing) -> Option<Vec<Listing>> {
        if found.files.iter().any(|file| file.input_type().is_none()) {
            return None;
        }
        let options = &self.settings.options;
        let globs = Globs::new(&options.include).ok()?;
        let mut is_used = vec![false; self.owners.len()];
        let mut tables_of = |file: &SourceFile| {
            let mut tables = BTreeSet::new();
            for glob in (InputPath { whole: &file.path, prefix_length: file.prefix_length }).matching_globs(&globs) {
                is_used[glob] = true;
                tables.insert(self.owners[glob]);
            }
            tables
        };

        let mut listings: Vec<Listing> = self.tables.iter().map(|_| common_part(found)).collect();
        for image in &found.other_images {
            tables_of(image).into_iter().for_each(|table| listings[table].other_images.push(image.clone()));
        }
        for copy in &found.conflict_copies {
            tables_of(copy).into_iter().for_each(|table| listings[table].conflict_copies.push(copy.clone()));
        }

        let including: Vec<BTreeSet<usize>> = found.files.iter().map(tables_of).collect();
        let mut tables_by_stem: HashMap<&str, BTreeSet<usize>> = HashMap::new();
        for (file, tables) in found.files.iter().zip(&including) {
            for stem in stems_for_maps(&file.path) {
                tables_by_stem.entry(stem).or_default().extend(tables);
            }
        }
        let mut data_files: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
        for data_file in &found.data_files {
            data_files.entry(without_extensions(data_file)).or_default().push(data_file.clone());
        }
        for (file, mut tables) in found.files.iter().zip(including) {
            // A map goes wherever its sprite goes.
            if let Some((_, sprite)) = split_map_suffix(bare_stem(&file.path), &options.map) {
                tables.extend(tables_by_stem.get(sprite).into_iter().flatten());
            }
            let beside_it = data_files.get(&without_extensions(&file.disk_path));
            for table in tables {
                listings[table].files.push(file.clone());
                listings[table].data_files.extend(beside_it.into_iter().flatten().cloned());
            }
        }

        for ((glob, &table), is_used) in options.include.iter().zip(&self.owners).zip(is_used) {
            if !is_used {
                listings[table].warnings.push(unused_include_warning(glob));
            }
        }
        listings.iter_mut().for_each(Listing::mark_ninth_frames);
        Some(listings)
    }
}

/// Whether a table picks its art from folders by one list of globs.
fn can_share(table: &Settings) -> bool {
    !table.options.include.is_empty()
        && table.subfolders.is_empty()
        && table.images.is_empty()
        && table.page.is_none()
        && table.inputs.iter().all(|input| input.is_dir())
}

/// The part of a listing that does not depend on `include`.
fn common_part(found: &Listing) -> Listing {
    Listing {
        other_inputs: found.other_inputs.clone(),
        output_folders: found.output_folders.clone(),
        broken_links: found.broken_links.clone(),
        warnings: found.warnings.iter().filter(|warning| !warning.has_code(Code::UnusedInclude)).cloned().collect(),
        used_excludes: found.used_excludes.clone(),
        ..Listing::default()
    }
}
