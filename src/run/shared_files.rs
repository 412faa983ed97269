//! Reads the files that are inputs as well as outputs: kept layouts, and those that an engine's editor saves too.

use std::collections::VecDeque;
use std::path::Path;

use super::RunOptions;
use crate::export::layout_file::LayoutFile;
use crate::export::{Merged, SharedFolder};
use crate::model::{Diagnostic, Error, ErrorKind, Result};
use crate::output::Manifest;
use crate::pipeline::{BuildOutput, CheckedSettings, OldLayout, layout_file_name};
use crate::support::{files, limits};

/// Reads the layout file of each scale, or none without `keep-layout`.
pub(super) fn read_layouts(settings: &CheckedSettings, atlas: &str, run: &RunOptions) -> Result<VecDeque<OldLayout>> {
    let mut layouts = VecDeque::new();
    for &scale in settings.options.scale.iter().filter(|_| settings.options.keep_layout) {
        let path = folder_of(settings).join(layout_file_name(atlas, scale));
        let mut layout = OldLayout { path, ..OldLayout::default() };
        match read_layout(&mut layout) {
            Err(fault) if !(run.repack && run.force) => return Err(Error::at(ErrorKind::Input, &layout.path, fault)),
            _ if run.repack => layout.file = LayoutFile { comments: layout.file.comments, ..LayoutFile::default() },
            _ => {}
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
    settings.exporters.merge(&descriptions, &SharedFolder { path, notes })
}

/// The folder that shared files are read from.
fn folder_of(settings: &CheckedSettings) -> &Path {
    settings.layout_folder.as_ref().unwrap_or(&settings.options.output)
}
