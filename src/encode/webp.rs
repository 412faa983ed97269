//! Encodes pages as WebP files.

use super::libwebp::{self, WebpMethod};
use super::whole::WholePage;
use super::{EncodedPage, Encoding};
use crate::compose::Scene;
use crate::model::{Diagnostic, Effort, Stage};

/// The steps of progress for one page. libwebp reports its progress in percent.
pub(super) const STEPS: usize = 100;

/// Draws a page and encodes it as a WebP file, which is lossy only if the encoding has a quality.
pub(super) fn encode(scene: Scene, encoding: Encoding, stage: &Stage) -> Result<EncodedPage, Diagnostic> {
    let method = match (encoding.quality, encoding.effort) {
        (None, Effort::Fast) => WebpMethod::Lossless { level: 0 },
        (None, Effort::Default) => WebpMethod::Lossless { level: 3 },
        (None, Effort::Best) => WebpMethod::Lossless { level: 7 },
        (Some(quality), Effort::Fast) => WebpMethod::Lossy { quality, level: 1 },
        (Some(quality), Effort::Default) => WebpMethod::Lossy { quality, level: 4 },
        (Some(quality), Effort::Best) => WebpMethod::Lossy { quality, level: 5 },
    };
    let page = WholePage::draw(scene, encoding);
    let mut steps_done = 0;
    let mut step_to = |percent: usize| {
        while steps_done < percent.min(STEPS) {
            stage.step();
            steps_done += 1;
        }
    };
    let mut file = libwebp::encode(&page.image, method, &mut step_to)?;
    if matches!(method, WebpMethod::Lossless { level: 1.. }) {
        // On painted art the quickest level can come out smaller, and it adds little time.
        let quick = libwebp::encode(&page.image, WebpMethod::Lossless { level: 0 }, &mut |_| {})?;
        file = std::cmp::min_by_key(file, quick, Vec::len);
    }
    step_to(STEPS);
    page.finish(file, encoding.quality.is_some())
}
