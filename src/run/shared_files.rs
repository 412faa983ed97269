//! Reads the files that are inputs as well as outputs: kept layouts, and those that an engine's editor saves too.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use super::RunOptions;
use crate::export::layout_file::LayoutFile;
use crate::export::{self, Merged, SharedFolder};
use crate::model::{Diagnostic, Error, ErrorKind, Result};
use crate::output::Manifest;
use crate::pipeline::{BuildOutput, CheckedSettings, OldLayout, layout_file_name};
use crate::support::{files, limits};

/// Reads what each scale's layout starts from: its layout file or, failing that, the places that a format records.
/// There are none if neither is in use.
pub(super) fn read_layouts(settings: &CheckedSettings, atlas: &str, run: &RunOptions) -> Result<VecDeque<OldLayout>> {
    let options = &settings.options;
    let mut layouts = VecDeque::new();
    if !options.keep_layout && !export::ties_sprites_to_pages(&options.format) {
        return Ok(layouts);
    }
    let starts_afresh = run.repack && run.force;
    let folder = SharedFolder { path: folder_of(settings), notes: BTreeMap::new(), new_pages: Vec::new() };
    for &scale in &options.scale {
        let path = folder.path.join(layout_file_name(atlas, scale));
        let mut layout = OldLayout { path, ..OldLayout::default() };
        if options.keep_layout
            && let Err(fault) = read_layout(&mut layout)
            && !starts_afresh
        {
            return Err(Error::at(ErrorKind::Input, &layout.path, fault));
        }
        if run.repack {
            layout.file = LayoutFile { comments: layout.file.comments, ..LayoutFile::default() };
        }
        if layout.file.places.is_empty() && !starts_afresh && !options.single_page {
            layout.recorded = export::recorded_places(&folder, options, atlas, scale);
        }
        layouts.push_back(layout);
    }
    Ok(layouts)
}

/// Fills in a layout from its path, if a file is there.
fn read_layout(layout: &mut OldLayout) -> Result<(), Diagnostic> {
    if layout.path.is_file() {
        layout.bytes = files::read_bytes(&layout.path, limits::LAYOUT_FILE_BYTES)?;
        layout.file = LayoutFile::parse(files::decode_text(&layout.bytes)?)?;
    }
    Ok(())
}

/// Merges an atlas into the files that it shares with an engine's editor.
///
/// Call it after all other work, so that what the editor saves meanwhile is not lost.
pub(super) fn merge(settings: &CheckedSettings, atlas: &str, output: &BuildOutput) -> Result<Merged> {
    if !settings.exporters.has_shared_files() {
        return Ok(Merged::default());
    }
    let path = folder_of(settings);
    let manifest = Manifest::read(path, atlas).unwrap_or_default();
    // After a conflict the manifest lists a file twice, and our side comes first.
    let notes = manifest.shared.iter().rev().map(|shared| (shared.entry.path.as_str(), &shared.notes)).collect();
    let descriptions: Vec<_> = output.scales.iter().map(|scale| scale.description.clone()).collect();
    let new_pages = output.pages().map(|page| &page.file).collect();
    settings.exporters.merge(&descriptions, &SharedFolder { path, notes, new_pages })
}

/// The folder that shared files are read from.
fn folder_of(settings: &CheckedSettings) -> &Path {
    settings.layout_folder.as_ref().unwrap_or(&settings.options.output)
}
