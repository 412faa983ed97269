//! The values that pass between the stages.

mod atlas;
mod choices;
mod description;
mod diagnostic;
mod error;
mod file;
mod geometry;
mod ids;
pub(crate) mod image;
mod map;
mod pivot;
mod progress;
mod report;
mod slice;
mod words;

pub(crate) use atlas::tidy;
pub use atlas::{Animation, Atlas, AtlasImage, NineSlice};
pub use choices::{Algorithm, Alpha, Direction, Effort, Filter, Format, InputType, Oversize, PixelFormat};
pub(crate) use description::{Description, PageDescription, PlacedImage};
pub(crate) use diagnostic::{Diagnostic, fault};
pub(crate) use error::Result;
pub use error::{Error, ErrorKind};
pub(crate) use file::File;
pub(crate) use geometry::{Rect, Sides, Size};
pub(crate) use ids::{PageId, SpriteId, TileId};
pub(crate) use image::{ALPHA, COLOUR, Image, Pixel, dither_rank};
pub(crate) use map::{FLAT_NORMAL, MapKind};
pub use pivot::Pivot;
pub use progress::Progress;
pub(crate) use progress::{Callback, Meter, Stage};
pub(crate) use report::Summary;
pub use report::{AtlasReport, PageReport, Report};
pub use slice::Slice;
pub(crate) use slice::{Cutting, Grid};
pub(crate) use words::Word;
