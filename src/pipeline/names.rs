//! The first stage: animations are found, and the formats check every name before anything is decoded.

use super::BuildRequest;
use crate::model::{Diagnostic, Result};
use crate::source::animation::{self, Sequence};
use crate::source::{self, Probe};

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
    let earlier_warnings = warnings.len();
    if let Err(error) = exporters.check(request.name, &probe.sources, &sequences, options, warnings) {
        warnings.truncate(earlier_warnings);
        warnings.extend(source::rename_refused(&mut probe.sources, &mut sequences, error.diagnostics()));
        exporters.check(request.name, &probe.sources, &sequences, options, warnings).map_err(|_| error)?;
    }
    Ok(sequences)
}
