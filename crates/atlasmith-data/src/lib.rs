//! Reads the JSON that the texture packer atlasmith writes, and says where to draw each sprite.
//!
//! [`SpriteSet`] finds sprites and animations by name, on any page. [`PageFile`] and [`AtlasFile`] are the files
//! themselves, as serde types.
//!
//! ```
//! let page = r#"{
//!   "atlas": { "name": "atlas.png", "scale": 1, "format": "RGBA8888", "w": 64, "h": 32 },
//!   "atlasImages": [
//!     { "name": "hero/run_1.png", "isTrimmed": true, "x": 10, "y": 0, "w": 20, "h": 30, "srcW": 32, "srcH": 32,
//!       "cropX": 6, "cropY": 2, "cropW": 20, "cropH": 30, "pivotX": 16, "pivotY": 32 }
//!   ],
//!   "animations": { "hero/run": ["hero/run_1.png"] }
//! }"#;
//! let set = atlasmith_data::SpriteSet::from_json([page])?;
//! let frame = set.animation("hero/run").unwrap().frame_at(0.25);
//! let sprite = set.sprite(frame).unwrap();
//! for quad in sprite.quads() {
//!     assert_eq!((sprite.page.name.as_str(), quad.on_page), ("atlas.png", [10, 0, 20, 30]));
//!     assert_eq!((quad.offset, quad.size), ([-10.0, -30.0], [20.0, 30.0]));
//! }
//! # Ok::<(), atlasmith_data::Error>(())
//! ```

mod animation;
mod error;
mod files;
mod set;
mod sprite;

pub use animation::Animation;
pub use error::Error;
pub use files::{AnimationSettings, AtlasFile, AtlasImage, Borders, HitArea, NamedBox, Page, PageFile, Piece};
pub use set::SpriteSet;
pub use sprite::{Quad, Sprite};
