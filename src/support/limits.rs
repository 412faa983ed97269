//! Sizes past which input is refused. `docs/limits.md` states them for users.

/// Width or height of a source image, before and after scaling.
pub(crate) const IMAGE_SIDE: u32 = 16_384;
/// Width or height of a page.
pub(crate) const PAGE_SIDE: u32 = 16_384;
/// Untrimmed pixels of one atlas, over all its scales.
pub(crate) const TOTAL_PIXELS: u64 = 1 << 31;
/// Sprites in one atlas, and regions in one data file.
pub(crate) const SPRITES: usize = 1_000_000;
/// Frames of one atlas's animations together, with their repeats.
pub(crate) const ANIMATION_FRAMES: usize = 2_000_000;
/// An animation that a file plays more often than this counts as a loop.
pub(crate) const PLAYS: u32 = 100;
/// Of an Aseprite file: its layers times its frames, and how deep its groups nest.
pub(crate) const ASEPRITE_CELS: usize = 1 << 24;
pub(crate) const ASEPRITE_DEPTH: usize = 32;
/// Of one sprite. A piece has at most eight vertices on average once it is welded, so even the indexes number under 2^16.
pub(crate) const PIECES: usize = 2048;
pub(crate) const VERTICES: usize = 8 * PIECES;
/// What one more piece or vertex must save.
pub(crate) const SHAPE_COST: u32 = 1_000_000;
/// Of a hit area in a rule.
pub(crate) const HIT_POINTS: usize = 1024;
pub(crate) const MAP_KINDS: usize = 16;
/// Files and folders under the inputs of one atlas. Links can multiply a small tree without forming a loop.
pub(crate) const FOLDER_ENTRIES: usize = 2_000_000;
pub(crate) const FOLDER_DEPTH: usize = 100;
pub(crate) const IMAGE_FILE_BYTES: u64 = 1 << 30;
/// A file that is read to see whether it is an output. The largest page, with its mip levels, is below this.
pub(crate) const OUTPUT_FILE_BYTES: u64 = 1 << 31;
/// The files of one atlas together.
pub(crate) const TOTAL_FILE_BYTES: u64 = 1 << 33;
/// A config file or a script.
pub(crate) const TEXT_FILE_BYTES: u64 = 1 << 20;
/// A change that the editor's page sends. It may name every sprite of a selection.
#[cfg(feature = "cli")]
pub(crate) const REQUEST_BYTES: usize = 1 << 22;
/// The file of a kept layout.
pub(crate) const LAYOUT_FILE_BYTES: u64 = 1 << 28;
/// A file that is shared with an engine's editor.
pub(crate) const SHARED_FILE_BYTES: u64 = 1 << 28;
/// The rectangle-pack crate takes quadratic time or worse.
pub(crate) const GUILLOTINE_SPRITES: usize = 10_000;
/// Padding, border, extrusion and alignment.
pub(crate) const SPACING: u32 = 1024;
pub(crate) const BLEED: u32 = 256;
/// Colour bleeds two texels of the last level deep.
pub(crate) const MIP_LEVELS: u32 = 7;
pub(crate) const SCALE: f64 = 64.0;
/// The data file of an existing atlas.
pub(crate) const DATA_FILE_BYTES: u64 = 1 << 26;
pub(crate) const DATA_FILE_PAGES: usize = 4096;
/// Values in a JSON or plist file, each of which takes far more memory than text.
pub(crate) const DATA_FILE_VALUES: usize = 8_000_000;
/// Nesting in a JSON or plist file.
pub(crate) const DATA_FILE_DEPTH: usize = 32;
/// The name of a region or a page in a data file.
pub(crate) const NAME_BYTES: usize = 1024;
/// The `dat` entries of an MLEM file, counted once for each region and `frm` that repeats them.
pub(crate) const MLEM_DATA_BYTES: usize = 1 << 27;
/// What an entry counts for besides its text.
pub(crate) const MLEM_DATA_ENTRY_BYTES: usize = 64;
/// Faults listed for a data file or a run of `unpack`, and warnings for a data file.
pub(crate) const MESSAGES: usize = 1000;
