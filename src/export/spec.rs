//! The type in which each format states all that is known of it and of the engines that read it.
//!
//! Nothing here has a default. So a new field does not compile until every format has given it a value.

use std::fmt;
use std::path::Path;

use super::RecordedPlaces;
use super::format_check::FormatCheck;
use super::loader::Loader;
use super::shared::{Merged, SharedFolder};
use super::typed_names::NamedAtlas;
use super::viewer::PreviewPage;
use crate::config::Options;
use crate::model::{Description, File, Finding, PageDescription, Result};

/// One format: the files that it writes, what those can express, and what its engine needs.
pub(super) struct FormatSpec {
    /// What follows the stem in the name of the format's file or folder.
    pub suffix: &'static str,
    pub writer: Writer,
    /// A second file, for an engine that finds files by their paths from the root of its project.
    pub project_file: Option<ProjectFile>,
    /// Finds the names and data that the format cannot hold. After it, only a shared file that cannot be read fails.
    pub check: fn(&mut FormatCheck),
    pub rotation: Rotation,
    pub premultiplied_alpha: Premultiplied,
    pub shapes: ShapeSupport,
    /// The kinds of metadata that the format can hold.
    pub metadata: &'static [Metadata],
    /// The name of the format's engine, if that is known not to play an animation whose frames are on several pages.
    pub cannot_play_across_pages: Option<&'static str>,
    /// What its engine needs of the pages, or `None` if the format belongs to no one engine.
    pub loader: Option<&'static Loader>,
}

/// Which files a format has, with the function that writes them.
pub(super) enum Writer {
    /// One file for each page.
    PerPage {
        write: fn(&mut String, &Description, &PageDescription) -> fmt::Result,
        /// Whether the first page's file may name those of the others. Its `{hash}` must then cover the whole atlas.
        first_names_others: bool,
        /// Whether the engine tells scales apart only by a mark such as `@1x` in the name of the first page's file.
        /// If that name has none, a copy of the file is written under a name that does.
        needs_scale_mark: bool,
    },
    /// One file for all pages.
    PerAtlas(fn(&mut String, &Description) -> fmt::Result),
    /// One file for all pages and scales, which holds only names. A game compiles it, so its own name has no hash.
    Names(fn(&mut String, &NamedAtlas) -> fmt::Result),
    /// A folder of files, and files beside the pages that another program writes too.
    Folder {
        /// Gives the files with their paths inside the folder.
        write: fn(&Description) -> Vec<File>,
        merge: Merge,
    },
    /// Files that another program writes too.
    Shared {
        merge: Merge,
        /// Reads where the files place the sprites, if the engine loses a sprite that changes its page.
        read_places: Option<PlaceReader>,
    },
    /// One file for people to look at, which no engine reads. It holds the pages too, so it waits for them.
    Preview(fn(&mut String, &Description, &[PreviewPage], &[Finding]) -> fmt::Result),
}

/// A function that merges all scales of an atlas into the files that another program writes too.
pub(super) type Merge = fn(&[Description], &SharedFolder, &mut Merged) -> Result<()>;

/// A function that reads the places of an atlas's sprites at one scale from the files that another program writes too.
pub(super) type PlaceReader = fn(&SharedFolder, &Options, &str, f64) -> RecordedPlaces;

/// A file that names others by their paths from the root of the engine's project.
pub(super) struct ProjectFile {
    /// What follows the stem in the file's name.
    pub suffix: &'static str,
    /// Gives the output folder's path from the root of the project, such as `/assets/`, if it lies in a project.
    pub folder_in_project: fn(&Path) -> Option<String>,
    /// Finds what this file cannot hold.
    pub check: fn(&mut FormatCheck),
    /// Writes the file. The last argument is the output folder's path in the project.
    pub write: fn(&mut String, &Description, &str) -> fmt::Result,
}

/// The direction in which a format can store a sprite that is rotated by a quarter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rotation {
    Never,
    Clockwise,
    CounterClockwise,
    Either,
}

/// What a format's engine makes of a page whose colours are multiplied by alpha.
#[derive(Clone, Copy)]
pub(super) enum Premultiplied {
    /// The engine cannot draw such a page rightly, so the option is an error.
    Refused,
    /// The engine follows the data file, or the blending is the game's own.
    Understood,
    /// By default the engine multiplies again. The text names the engine, and the setting that stops it.
    Twice(&'static str),
    /// As [`Self::Twice`], for an engine that treats GPU files apart from other images.
    TwiceByFile {
        /// The text for PNG and WebP pages.
        image: &'static str,
        /// The text for GPU files, or `None` if the engine wants those premultiplied.
        gpu: Option<&'static str>,
    },
}

/// Which shapes of a sprite a format can hold.
#[derive(Clone, Copy)]
pub(super) struct ShapeSupport {
    /// Whether it holds a sprite that is cut into pieces, either as rectangles or welded into a mesh.
    pub pieces: bool,
    pub mesh: bool,
    pub hit_area: bool,
}

/// Something that a data file says besides where the pixels are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Metadata {
    Pivot,
    NineSlice,
    /// The padding of a nine-slice, inside which its content goes.
    Content,
    /// The user's own keys and values of a sprite.
    Data,
    /// The part of the data that came from a game's own fields in a libGDX or Spine file.
    GdxFields,
    Animation,
    /// Whether a page is drawn with nearest filtering.
    Filter,
    /// The scale of a page.
    Scale,
}

impl FormatSpec {
    /// Whether some of the format's files are also written by another program, and so are read before they are written.
    pub fn is_shared(&self) -> bool {
        matches!(self.writer, Writer::Shared { .. } | Writer::Folder { .. })
    }

    /// The reader of the sprites' places, if the format's engine loses a sprite that changes its page.
    pub fn place_reader(&self) -> Option<PlaceReader> {
        match self.writer {
            Writer::Shared { read_places, .. } => read_places,
            _ => None,
        }
    }

    /// Whether the format says where sprites are, so that a game can draw from it.
    pub fn holds_places(&self) -> bool {
        !matches!(self.writer, Writer::Preview(_) | Writer::Names(_))
    }

    /// Whether the format is for people to look at, and not for an engine.
    pub fn is_preview(&self) -> bool {
        matches!(self.writer, Writer::Preview(_))
    }
}
