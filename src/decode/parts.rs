//! Decodes the parts that a file is split into, which are its layers or its slices.

use super::guard::{guarded, resize_for_overwrite};
use super::{Decoder, Encoded};
use crate::model::{Diagnostic, Image, Size, diagnostic};
use crate::support::limits;
use crate::support::pool::Pool;

/// One frame of one of [`super::FileHeaders::parts`], by their indexes.
#[derive(Clone, Copy)]
pub(crate) struct PartFrame {
    pub part: u32,
    pub frame: u32,
}

/// A callback that receives an index into a list of [`PartFrame`] and its pixels, from any thread and in any order.
type TakePart<'a> = &'a (dyn Fn(usize, &Image) -> Result<(), Diagnostic> + Sync);

/// The frames of parts that a decoder is to paint, and what it is to do with them.
#[derive(Clone, Copy)]
pub(super) struct WantedParts<'a> {
    pub list: &'a [PartFrame],
    /// Changes the colours of a painted canvas, before any slice is cut from it.
    pub finish: &'a (dyn Fn(&mut Image) + Sync),
    pub take: TakePart<'a>,
    canvases: &'a Pool<Image>,
}

impl WantedParts<'_> {
    /// Lends a transparent canvas to `paint`. It is reused, since fresh memory costs more than painting a layer does.
    pub fn with_canvas(
        self,
        size: Size,
        paint: impl FnOnce(&mut Image) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.canvases.with(Image::default, |canvas| {
            resize_for_overwrite(canvas, size)?;
            canvas.pixels.fill(0);
            paint(canvas)
        })
    }
}

/// What a file could be split into.
#[cfg(feature = "cli")]
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Contents {
    /// The path of each layer and group from the bottom up, and whether its own eye icon is on.
    pub layers: Vec<(String, bool)>,
    pub slices: Vec<String>,
}

impl Encoded {
    /// Decodes some frames of the parts of a file that is split. Only a few are in memory at a time.
    pub fn decode_parts(&self, list: &[PartFrame], take: TakePart) -> Result<(), Diagnostic> {
        let wanted = WantedParts { list, finish: &|image| self.change_colours(image), take, canvases: &Pool::new() };
        guarded(|| match &self.decoder {
            Decoder::Aseprite(document) => document.painter(&self.bytes)?.paint_parts(wanted),
            #[cfg(feature = "psd")]
            Decoder::Photoshop(document) => document.paint_parts(&self.bytes, wanted),
            _ => unreachable!("only layered files have parts"),
        })
    }

    /// The layers and slices of the file, whether it is split or not.
    #[cfg(feature = "cli")]
    pub fn contents(&self) -> Contents {
        let (layers, slices) = match &self.decoder {
            Decoder::Aseprite(document) => (document.layer_nodes(), document.slice_paths()),
            Decoder::Photoshop(document) => (document.layer_nodes(), Vec::new()),
            _ => return Contents::default(),
        };
        let are_visible = layers.iter().map(|layer| layer.is_visible && !layer.is_reference);
        Contents { layers: super::layers::sprite_paths(&layers).into_iter().zip(are_visible).collect(), slices }
    }
}

/// Fails if this many parts with this many frames each are too many sprites.
pub(super) fn check_part_count(parts: usize, frames: usize) -> Result<(), Diagnostic> {
    let limit = limits::SPRITES;
    if parts.saturating_mul(frames) > limit {
        return Err(diagnostic!(PastLimit, "splitting it gives more than the limit of {limit} sprites; split less"));
    }
    Ok(())
}

/// The error for a file that cannot be split as asked, for the reason `cause`.
pub(super) fn cannot_be_split(cause: &str) -> Diagnostic {
    diagnostic!(UnsupportedFile, "{cause}; give it a rule with `split = false`")
}

/// The error for groups of layers that nest too deep.
pub(super) fn too_deep() -> Diagnostic {
    diagnostic!(PastLimit, "its groups nest deeper than the limit of {}; flatten them", limits::LAYER_DEPTH)
}
