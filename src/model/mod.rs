//! The values that pass between the stages.

mod atlas;
mod borders;
mod budget;
mod choices;
mod code;
pub(crate) mod codec_ids;
mod color_key;
mod description;
mod diagnostic;
mod error;
mod file;
mod file_names;
mod finding;
mod gdx;
mod geometry;
mod ids;
pub(crate) mod image;
mod image_format;
mod map;
mod marks;
mod memory;
mod page_kind;
mod parts;
mod pivot;
mod progress;
mod report;
mod setting;
mod shapes;
mod slice;
mod words;

pub(crate) use atlas::round_for_printing;
pub use atlas::{Animation, Atlas, AtlasImage, NineSlice};
pub(crate) use borders::Borders;
pub(crate) use budget::{AtlasCost, Budget, Cost};
pub use choices::{
    Algorithm, Alpha, ColorProfile, Direction, Effort, Engine, Filter, Format, HitArea, InputType, Oversize,
    PixelFormat, Split, Wrap,
};
pub(crate) use choices::{Codec, Container};
pub use code::Severity;
pub(crate) use code::{Code, CodeName};
pub use color_key::ColorKey;
pub(crate) use description::{Description, PageDescription, PlacedImage};
pub use diagnostic::Diagnostic;
pub(crate) use diagnostic::diagnostic;
#[cfg(feature = "cli")]
pub(crate) use diagnostic::label_of_atlas;
pub(crate) use error::Result;
pub use error::{Error, ErrorKind, Failure};
pub(crate) use file::{File, Notes, SharedFile};
pub(crate) use file_names::FileNames;
#[cfg(feature = "cli")]
pub(crate) use finding::toml_string;
pub(crate) use finding::{Finding, Fix, FoundSprite};
pub(crate) use gdx::GdxEntry;
pub(crate) use geometry::{Rect, Sides, Size};
pub(crate) use ids::{PageId, SpriteId, TileId};
pub(crate) use image::{ALPHA, COLOUR, Image, Pixel, dither_rank};
pub(crate) use image_format::FileKind;
pub use image_format::ImageFormat;
pub(crate) use map::{FLAT_NORMAL, MapKind};
pub use marks::NamedBox;
pub(crate) use marks::{Marks, data_with_boxes};
pub(crate) use memory::Memory;
pub(crate) use page_kind::{OriginalFile, PageKind};
pub(crate) use parts::Parts;
pub use pivot::Pivot;
pub use progress::Progress;
pub(crate) use progress::{Callback, ProgressReporter, Stage};
pub use report::{AtlasReport, PageReport, Report, TargetReport};
pub(crate) use report::{PageCacheEntry, Summary};
pub(crate) use setting::{Remedy, Spelling, setting};
pub(crate) use shapes::Point;
pub use shapes::{HitShape, Mesh, Piece};
pub use slice::Slice;
pub(crate) use slice::{Cutting, Grid};
pub(crate) use words::FromWord;
