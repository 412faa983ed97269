//! The types in which a format, or an engine, states what it needs in order to draw an atlas correctly.
//!
//! `settle.rs` turns these needs into options.

use crate::config::Options;
use crate::model::{Codec, Container, Diagnostic, FileKind, ImageFormat, diagnostic, setting};

/// What is known of the code that loads an atlas's pages and draws from them.
pub(super) struct Loader {
    /// The engine's name in messages.
    pub name: &'static str,
    /// The types of ordinary images that it loads.
    pub images: &'static [ImageFormat],
    /// The containers from which it loads a codec, the best first.
    pub containers: fn(Codec) -> &'static [Container],
    /// Whether a GPU file of this type may say that it is sRGB. An engine that blends in sRGB would draw it too dark.
    pub allows_srgb: fn(ImageFormat) -> bool,
    /// What it needs of an atlas with these options. Every image format has its container by then.
    pub needs: fn(&Options) -> Vec<Need>,
    /// Refuses the options that it cannot draw from, and that no [`Need`] could mend.
    pub check: fn(&Options) -> Result<(), Diagnostic>,
}

/// One thing that an engine needs of an atlas.
#[derive(Clone, Copy)]
pub(super) enum Need {
    /// An option must have this value. A user who has set another gets an error.
    Required(Setting),
    /// An option has this value, unless the user has set it or has set something that rules it out.
    Preferred(Setting),
    /// The sides of pages are multiples of 4, so that the engine can compress them as it imports them.
    SidesOfWholeBlocks,
    /// All pages have one size, as the layers of one texture do. The smaller ones then grow.
    PagesOfOneSize,
    /// With more pages than this, the user has to change something in the engine, which the text says.
    AtMostPages(usize, &'static str),
    /// The colours of GPU files are multiplied by alpha, whatever those of other files are.
    PremultipliedGpuFiles,
    /// `trim-symmetric` also cuts as much from the top as from the bottom.
    SymmetricRows,
    /// A sprite stays upright unless its pivot is one of the nine named ones.
    NamedPivotsForRotation,
    /// A JPEG has three channels, even if it is grey.
    JpegsInColour,
    /// The names of GPU files have no mark such as `@2x`, by which the engine would multiply their size.
    GpuFilesWithoutScaleMarks,
    /// No sprite is rotated, in any format. The text says what the engine would do.
    UprightSprites(&'static str),
    /// No sprite is cut into pieces, in any format. The text says what the engine would do.
    WholeSprites(&'static str),
}

/// The value that an engine wants for an option.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub key: &'static str,
    /// The value, as it would follow the flag.
    pub value: &'static str,
    /// Why the engine wants it, as a clause that can follow "since".
    pub reason: &'static str,
}

impl Setting {
    pub(super) const TRIM_NAMES: Self =
        Self { key: "trim-names", value: "true", reason: "the names of its sprites have no extension" };

    pub(super) const TOP_ROW_FIRST: Self =
        Self { key: "flip-y", value: "false", reason: "it takes GPU files from the top row" };

    pub(super) const POT_FOR_MIPMAPS: Self =
        Self { key: "pot", value: "true", reason: "it takes mipmaps only in powers of two" };
}

impl Loader {
    /// Whether it loads pages of this type. A codec without a container counts if some container holds it.
    pub fn loads(&self, file: ImageFormat) -> bool {
        match file.0 {
            FileKind::Png | FileKind::Webp | FileKind::Jpg => self.images.contains(&file),
            FileKind::Gpu(codec, container) => (self.containers)(codec).contains(&container),
            FileKind::BareCodec(codec) => !(self.containers)(codec).is_empty(),
        }
    }
}

/// The [`Loader::containers`] of an engine that loads no GPU files.
pub(super) fn no_gpu_files(_: Codec) -> &'static [Container] {
    &[]
}

/// The error that an engine cannot load the mip levels in pages of this type.
pub(super) fn no_mipmaps_in(file: ImageFormat, engine: &str) -> Diagnostic {
    let fix = format!("drop {}, or put png first in {}", setting("mipmaps"), setting("image-format"));
    diagnostic!(UnsupportedByFormat, "{engine} cannot load {file} pages with mipmaps; {fix}")
}

/// The need of an engine that takes GPU files the right way up, if the data files name such a file.
pub(super) fn upright_gpu_files(options: &Options) -> Vec<Need> {
    if options.image_format[0].codec().is_some() { vec![Need::Required(Setting::TOP_ROW_FIRST)] } else { Vec::new() }
}
