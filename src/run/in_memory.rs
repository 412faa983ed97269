//! Builds one atlas without a cache and without writing, for `Packer::pack`.

use std::collections::BTreeSet;

use super::budget::TargetCost;
use super::threads::Workers;
use super::{AtlasConfig, RunOptions, search, shared_files};
use crate::model::{Diagnostic, Error, ErrorKind, File, Result};
use crate::pipeline::{self, BuildRequest, PreviousRun, ScaleOutput};
use crate::source;

/// An atlas that exists only in memory.
pub(crate) struct InMemory {
    pub scales: Vec<ScaleOutput>,
    /// The files that belong to no one scale.
    pub other_files: Vec<File>,
    /// Every warning that the options do not allow.
    pub warnings: Vec<Diagnostic>,
}

/// Builds the one atlas of a config that has no `per-folder`.
pub(crate) fn build_in_memory(config: &AtlasConfig, run: &RunOptions) -> Result<InMemory> {
    Workers::start(run.threads)?.install(|| {
        let found = search::find_art(std::slice::from_ref(config), &BTreeSet::new()).remove(0)?;
        let settings = &found.settings[0];
        let atlas = &found.atlases[0];
        let mut probe = source::probe(&atlas.files, settings.probe_settings())?;

        let mut warnings = found.listing.warnings.clone();
        warnings.extend_from_slice(&atlas.warnings);
        warnings.extend(settings.unused_warnings());
        warnings.append(&mut probe.warnings);

        let layouts = shared_files::read_layouts(settings, &atlas.name, run)?;
        let request = BuildRequest {
            name: &atlas.name,
            settings,
            wants_previews: false,
            audit_after: None,
            progress: run.progress_reporter(&atlas.name),
        };
        let previous = PreviousRun { memory: None, shared: None, find_page: &|_| None, blocks_on_disk: None, layouts };
        let mut output = pipeline::build(request, probe, previous)?;
        if let Some(budget) = settings.options.budget {
            let cost = TargetCost { target: None, budget, atlases: vec![(&atlas.name, output.summary().cost)] };
            Error::unless_empty(ErrorKind::DoesNotFit, cost.overruns())?;
        }
        let merged = shared_files::merge(settings, &atlas.name, &output)?;

        warnings.append(&mut output.warnings);
        for scale in &mut output.scales {
            warnings.append(&mut scale.one_time_warnings);
        }
        warnings.extend(merged.warnings);
        warnings.retain(|warning| !settings.options.allows(warning));
        let other_files = output.index.into_iter().chain(merged.files.into_iter().map(|shared| shared.file)).collect();
        Ok(InMemory { scales: output.scales, other_files, warnings })
    })
}
