//! The first stage: animations are found, and the formats check every name before anything is decoded.

use super::BuildRequest;
use crate::model::{Diagnostic, Result};
use crate::source::animation::{self, Sequence};
use crate::source::{self, Probe, Source};

/// Returns the atlas's animations, once every format has accepted every name.
///
/// A region of an existing atlas has no file that its user could rename, so one whose name is refused gets another.
pub(super) fn find_animations_and_check(
    request: BuildRequest,
    probe: &mut Probe,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Sequence>> {
    let exporters = &request.settings.exporters;
    let options = &request.settings.options;
    let listed = std::mem::take(&mut probe.listed_animations);
    let mut sequences = animation::all(&probe.sources, listed, request.name, warnings);
    spread_lossless(&mut probe.sources, &sequences);
    let earlier_warnings = warnings.len();
    if let Err(error) = exporters.check(request.name, &probe.sources, &sequences, options, warnings) {
        warnings.truncate(earlier_warnings);
        warnings.extend(source::rename_refused(&mut probe.sources, &mut sequences, error.diagnostics()));
        exporters.check(request.name, &probe.sources, &sequences, options, warnings).map_err(|_| error)?;
    }
    Ok(sequences)
}

/// Makes all frames of an animation lossless if one is, so that they can share a page. A frame whose rule says
/// `lossless = false` stays as it is, and so does one with its own page.
pub(super) fn spread_lossless(sources: &mut [Source], sequences: &[Sequence]) {
    let is_shared_with = |source: &Source, lossless: Option<bool>| {
        source.settings().lossless == lossless && !source.settings().has_own_page()
    };
    // A frame may pass it on to another animation that it is in.
    let mut has_spread = true;
    while has_spread {
        has_spread = false;
        for Sequence { frames, .. } in sequences {
            if !frames.iter().any(|&frame| is_shared_with(&sources[frame], Some(true))) {
                continue;
            }
            for &frame in frames {
                if is_shared_with(&sources[frame], None) {
                    sources[frame].make_lossless();
                    has_spread = true;
                }
            }
        }
    }
}
