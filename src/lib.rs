//! A texture packer: loose PNGs in, atlas pages and the data to draw from them out.
//!
//! [`Packer`] makes one atlas, on disk, in memory or in a build script. [`Project`] makes every atlas of an
//! `atlasmith.toml`. [`Atlas`] and [`AtlasImage`] describe the result.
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
//! | `cli` | on | The `atlasmith` command, and the two below |
//! | `lua` | through `cli` | [`Packer::script`]; compiles C |
//! | `libdeflate` | through `cli` | Smaller pages at [`Effort::Best`]; compiles C |
#![warn(missing_docs)]

mod animation;
mod atlas;
mod batch;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod build_script;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod describe;
mod discover;
mod error;
mod export;
mod files;
mod geometry;
mod image;
mod import;
mod layout;
mod limits;
pub mod mlem;
mod names;
mod output;
mod pack;
mod packer;
mod page;
mod pipeline;
mod prepare;
mod progress;
mod project;
mod report;
mod settings;
mod source;
mod spares;
mod sprite;
#[cfg(feature = "cli")]
mod unpack;

pub use atlas::{Animation, Atlas, AtlasImage, NineSlice};
pub use error::{Error, ErrorKind};
#[cfg(fuzzing)]
#[doc(hidden)]
pub use import::fuzzing;
pub use packer::{Packed, Packer, Page};
pub use progress::Progress;
pub use project::Project;
pub use report::{AtlasReport, PageReport, Report};
pub use settings::{Algorithm, Alpha, Effort, Filter, Format, Pivot, PixelFormat, Rule};
