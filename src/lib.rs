//! A texture packer: loose art in, atlas pages and the data to draw from them out.
//!
//! [`Packer`] makes one atlas, on disk, in memory or in a build script. [`Project`] makes every atlas of an
//! `atlasmith.toml`. A game that packs at run time calls [`Packer::pack_rgba`], or [`Packer::pack_rects`] for bare
//! rectangles. [`Atlas`] and [`AtlasImage`] describe the result.
//!
//! ```
//! let packed = atlasmith::Packer::new("sprites").input("assets-example").pack()?;
//! for image in &packed.pages[0].images {
//!     println!("{} is at {},{}", image.name, image.x, image.y);
//! }
//! # Ok::<(), atlasmith::Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `cli` | on | The `atlasmith` command, and all below |
//! | `images` | through `cli` | JPEG, WebP, GIF, BMP, TGA and QOI as [inputs](InputType) |
//! | `psd`, `krita`, `svg` | through `cli` | These types of art as inputs |
//! | `cocos` | through `cli` | Binary property lists and PVR pages as inputs |
//! | `zstd` | through `cli` | KTX2 pages with Zstandard; compiles C |
//! | `bcn`, `jpeg` | through `cli` | Pages in these [formats](ImageFormat) |
//! | `astc`, `etc2` | through `cli` | The same; they compile C++ |
//! | `webp` | through `cli` | Lossy WebP pages, and smaller exact ones at [`Effort::Best`]; compiles C |
//! | `gpu-pages` | through `cli` | Existing atlases with DDS and KTX pages as inputs; compiles C |
//! | `lua` | through `cli` | [`Packer::script`]; compiles C |
//! | `libdeflate` | through `cli` | Smaller pages at [`Effort::Best`]; compiles C |
#![warn(missing_docs)]

mod api;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compose;
mod config;
mod decode;
#[cfg(feature = "cli")]
mod editor;
mod encode;
mod export;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod import;
#[cfg(feature = "cli")]
mod migrate;
pub mod mlem;
mod model;
mod output;
mod pack;
mod pipeline;
#[cfg(feature = "cli")]
mod review;
mod run;
mod shape;
mod source;
mod sprite;
mod support;

pub use api::{Packed, PackedRgba, Packer, Page, Project, RectLayout, RectPlace, RgbaPage};
pub use config::{Clip, Rule};
pub use model::{
    Algorithm, Alpha, Animation, Atlas, AtlasImage, AtlasReport, ColorKey, ColorProfile, Diagnostic, Direction, Effort,
    Engine, Error, ErrorKind, Failure, Filter, Format, HitArea, HitShape, ImageFormat, InputType, Mesh, NamedBox,
    NineSlice, Oversize, PageReport, Piece, Pivot, PixelFormat, Progress, Report, Severity, Slice, Split, TargetReport,
    Wrap,
};
