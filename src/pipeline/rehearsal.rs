//! Takes an atlas through the stages that can refuse its art, and encodes nothing.

use std::collections::HashMap;

use super::layout::LayoutInput;
use super::page_types::PageType;
use super::{BuildRequest, CheckedSettings, names, validate};
use crate::config::Options;
use crate::model::{Diagnostic, Effort, Error, ProgressReporter, Result};
use crate::source::{self, Source, SourceFile};
use crate::sprite::{self, SharedSprites};

/// Fails if a build of these files as the atlas `name` would. Each fault of a sprite names its file.
///
/// It does not check `max-memory`, or whether a JPEG page would drop transparency.
pub(crate) fn rehearse(name: &str, settings: &CheckedSettings, files: &[SourceFile]) -> Result<()> {
    let options = &Options { effort: Effort::Fast, ..settings.options.clone() };
    let progress = ProgressReporter { atlas: name, callback: None };
    let request = BuildRequest { name, settings, wants_previews: false, audit_after: None, progress };
    let mut warnings = Vec::new();

    let mut probe = source::probe(files, settings.probe_settings())?;
    if let Err(error) = names::find_animations_and_check(request, &mut probe, &mut warnings) {
        return Err(with_files(error, &probe.sources));
    }
    let prepared = sprite::prepare(probe, options, None, &SharedSprites::default(), progress, &mut warnings)?;
    for (&scale, sprites) in options.scale.iter().zip(&prepared.by_scale) {
        let tiles = sprite::whole_tiles(sprites, options.dedupe);
        let input = LayoutInput { sources: &prepared.sources, groups: &[], tiles: &tiles, options, scale };
        let layout = input.lay_out(None).map_err(|error| input.explain(error))?;
        validate::refuse_large_webp(&layout.pages, &PageType::of_each(&layout.pages, &input))?;
    }
    Ok(())
}

/// Adds the file to each fault that names only a sprite.
fn with_files(error: Error, sources: &[Source]) -> Error {
    let by_name: HashMap<&str, &Source> = sources.iter().map(|source| (source.name(), source)).collect();
    error.map(|fault: Diagnostic| match fault.sprite().and_then(|name| by_name.get(name)) {
        Some(source) if fault.file().is_none() => fault.in_file(&source.file().disk_path),
        _ => fault,
    })
}
