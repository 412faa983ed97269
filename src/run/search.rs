//! Searches the inputs of all tables of a batch, and each tree of folders as seldom as it can.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::AtlasConfig;
use super::atlas_config::{FoundArt, list_art};
use crate::config::{Options, Settings};
use crate::model::Result;
use crate::source::{Listing, Selection, SharedSearch};
use crate::support::parallel;

/// Finds the art of each table. `outputs` are the real paths of the folders that the run writes to.
pub(super) fn find_art<'a>(configs: &'a [AtlasConfig], outputs: &BTreeSet<PathBuf>) -> Vec<Result<FoundArt<'a>>> {
    let complete = |(config, listing): (&'a AtlasConfig, Result<Listing>)| {
        let settings = config.check_settings()?;
        config.divide(settings, listing?, outputs)
    };
    parallel::map(configs.iter().zip(list_all(configs, outputs)), complete)
}

/// Lists what the inputs of each table hold, whether or not its settings are right. The overlays are not yet among that.
pub(super) fn list_all(configs: &[AtlasConfig], outputs: &BTreeSet<PathBuf>) -> Vec<Result<Listing>> {
    // A table is searched once for all targets that leave its inputs alone.
    let mut searchers: Vec<&AtlasConfig> = Vec::new();
    let mut index_by_key = HashMap::new();
    let mut overlays_by_table: HashMap<&str, BTreeSet<&PathBuf>> = HashMap::new();
    let mut searches = Vec::new();
    for config in configs {
        let index = *index_by_key.entry((&config.name, search_key(&config.settings))).or_insert(searchers.len());
        if index == searchers.len() {
            searchers.push(config);
        }
        searches.push(index);
        overlays_by_table.entry(&config.name).or_default().extend(&config.settings.options.overlay);
    }
    let finish = |(config, listed): (&&AtlasConfig, Option<Listing>)| listed.map_or_else(|| config.search(outputs), Ok);
    let mut listings: Vec<Result<Listing>> =
        parallel::map(searchers.iter().zip(list_shared(&searchers, outputs)), finish);
    if searchers.len() < configs.len() {
        listings = parallel::map(searches, |index| listings[index].clone());
    }
    for (config, listing) in configs.iter().zip(&mut listings) {
        if let Ok(listing) = listing {
            listing
                .leave_out_overlays(&config.settings.inputs, overlays_by_table[config.name.as_str()].iter().copied());
        }
    }
    listings
}

/// A text that is the same for two versions of a table exactly if a search finds the same files for both.
fn search_key(table: &Settings) -> String {
    let mut key = format!("{:?}", (&table.inputs, &table.page));
    let folders = [""].into_iter().chain(table.subfolders.iter().map(|subfolder| subfolder.folder.as_str()));
    for (folder, settings) in folders.zip(table.all()) {
        let Options { prefix_folder, include, exclude, input_types, map, pivot_relative, .. } = &settings.options;
        key += &format!("{:?}", (folder, prefix_folder, include, exclude, input_types, map, pivot_relative));
    }
    key
}

/// The listing of each table that can share its search with other tables, and `None` for the rest.
fn list_shared(configs: &[&AtlasConfig], outputs: &BTreeSet<PathBuf>) -> Vec<Option<Listing>> {
    let mut listings: Vec<Option<Listing>> = configs.iter().map(|_| None).collect();
    for search in SharedSearch::among(configs.iter().map(|config| &config.settings)) {
        // After a fault the tables search for themselves, and report it.
        let Ok(selection) = Selection::new(&search.settings) else { continue };
        let Ok(found) = list_art(&search.settings, &selection, outputs) else { continue };
        for (&table, listing) in search.tables.iter().zip(search.divide(&found).unwrap_or_default()) {
            listings[table] = Some(listing);
        }
    }
    listings
}
