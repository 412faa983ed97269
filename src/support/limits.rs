//! Sizes past which input is refused. `docs/limits.md` states them for users.

/// The largest width or height of a source image, before and after scaling.
pub(crate) const IMAGE_SIDE: u32 = 16_384;
/// The largest width or height of a page.
pub(crate) const PAGE_SIDE: u32 = 16_384;

/// The most pixels that WebP allows in a width or a height.
pub(crate) const WEBP_SIDE: u32 = 16_383;
/// The most pixels that one file may decode to, and that one atlas may keep after trimming, over all its scales. This
/// bounds the memory.
pub(crate) const TOTAL_PIXELS: u64 = 1 << 31;
/// The most untrimmed pixels in one atlas, over all its scales. This bounds the time.
pub(crate) const UNTRIMMED_PIXELS: u64 = 1 << 36;
/// The targets of one config.
pub(crate) const TARGETS: usize = 256;
/// The most sprites in one atlas, and the most regions in one data file.
pub(crate) const SPRITES: usize = 1_000_000;
/// The most frames in all the animations of one atlas, with their repeats.
pub(crate) const ANIMATION_FRAMES: usize = 2_000_000;
/// The most times that a file may play an animation. One that plays more often counts as a loop.
pub(crate) const PLAYS: u32 = 100;
/// The most cels in an Aseprite file, counted as its layers times its frames.
pub(crate) const ASEPRITE_CELS: usize = 1 << 24;
/// How deep the groups of layers in a file may nest, and its tags.
pub(crate) const LAYER_DEPTH: usize = 32;
/// The most bytes of boxes and user data that one Aseprite file gives its sprites, counted once for each sprite.
pub(crate) const MARK_BYTES: usize = 1 << 27;
/// The most bytes that a compressed channel of a Photoshop file, or the merged image of a Krita file, may unpack to.
#[cfg(any(feature = "psd", feature = "krita"))]
pub(crate) const UNPACKED_BYTES: u64 = 1 << 29;
/// The largest SVG file.
#[cfg(feature = "svg")]
pub(crate) const SVG_FILE_BYTES: u64 = 1 << 26;
/// The most elements, texts and comments in an SVG file.
#[cfg(feature = "svg")]
pub(crate) const SVG_NODES: u32 = 1_000_000;
/// The most pixels that drawing an SVG file may hold at once, besides those of the picture.
#[cfg(feature = "svg")]
pub(crate) const SVG_LAYER_PIXELS: u64 = 1 << 28;
/// How deep the elements of an SVG file may nest.
#[cfg(feature = "svg")]
pub(crate) const SVG_DEPTH: u32 = 100;
/// The most pieces that one sprite is cut into.
pub(crate) const PIECES: usize = 2048;
/// The most vertices in the mesh of one sprite. A piece has at most eight on average once it is welded, so even the
/// indexes number under 2^16.
pub(crate) const VERTICES: usize = 8 * PIECES;
/// The largest `piece-cost` or `vertex-cost`, which is what one more piece or vertex must save.
pub(crate) const SHAPE_COST: u32 = 1_000_000;
/// The most points in a hit area that a rule gives.
pub(crate) const HIT_POINTS: usize = 1024;
/// The most kinds of maps in one atlas.
pub(crate) const MAP_KINDS: usize = 16;
/// The most files and folders under the inputs of one atlas. Links can multiply a small tree without forming a loop.
pub(crate) const FOLDER_ENTRIES: usize = 2_000_000;
/// How deep the folders under an input may nest.
pub(crate) const FOLDER_DEPTH: usize = 100;
/// The largest file of art.
pub(crate) const IMAGE_FILE_BYTES: u64 = 1 << 30;
/// The largest file that is read to see whether it is an output. The largest page, with its mip levels, is below this.
pub(crate) const OUTPUT_FILE_BYTES: u64 = 1 << 31;
/// The most bytes in all the input files of one atlas.
pub(crate) const TOTAL_FILE_BYTES: u64 = 1 << 33;
/// The largest config file. It has room for a rule for each of half a million sprites.
pub(crate) const CONFIG_FILE_BYTES: u64 = 1 << 26;
/// The largest script, or other small file of text.
pub(crate) const TEXT_FILE_BYTES: u64 = 1 << 20;
/// The largest change that the editor's page may send. It may name every sprite of a selection.
#[cfg(feature = "cli")]
pub(crate) const REQUEST_BYTES: usize = 1 << 22;
/// The largest file of a kept layout.
pub(crate) const LAYOUT_FILE_BYTES: u64 = 1 << 28;
/// The largest file that is shared with an engine's editor.
pub(crate) const SHARED_FILE_BYTES: u64 = 1 << 28;
/// The most tiles for the guillotine algorithm, since the rectangle-pack crate takes quadratic time or worse.
pub(crate) const GUILLOTINE_SPRITES: usize = 10_000;
/// The largest padding, border, extrusion or alignment, in pixels.
pub(crate) const SPACING: u32 = 1024;
/// The largest `bleed`, in pixels.
pub(crate) const BLEED: u32 = 256;
/// The largest `mipmaps`. Colour bleeds two texels of the last level deep, which must stay within [`BLEED`].
pub(crate) const MIP_LEVELS: u32 = 7;
/// The largest factor that sprites are scaled by.
pub(crate) const SCALE: f64 = 64.0;
/// The largest data file of an existing atlas.
pub(crate) const DATA_FILE_BYTES: u64 = 1 << 26;
/// The most pages that the data file of an existing atlas may name.
pub(crate) const DATA_FILE_PAGES: usize = 4096;
/// The most values in a JSON or plist file. Each takes far more memory than its text.
pub(crate) const DATA_FILE_VALUES: usize = 8_000_000;
/// How deep the values of a JSON or plist file may nest.
pub(crate) const DATA_FILE_DEPTH: usize = 32;
/// The longest name of a region or a page in a data file.
pub(crate) const NAME_BYTES: usize = 1024;
/// The most bytes in the `dat` entries of an MLEM file, counted once for each region and `frm` that repeats them.
pub(crate) const MLEM_DATA_BYTES: usize = 1 << 27;
/// How many bytes an entry counts for in [`MLEM_DATA_BYTES`] besides its text.
pub(crate) const MLEM_DATA_ENTRY_BYTES: usize = 64;
/// The most errors that are listed for a data file or a run of `unpack`, and the most warnings for a data file.
pub(crate) const MESSAGES: usize = 1000;
