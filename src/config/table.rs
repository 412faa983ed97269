//! Every option of an atlas, declared once. Flags, config keys, setters and the cache key follow from this table.

/// Calls the macro `$reader` with one row for each option. A row reads:
///
/// ```text
/// /// The help, on one line.
/// field: Type = ["default"] "VALUE NAME", assign(argument: Type) => the value of the field;
/// ```
///
/// The key is the field's name with dashes. The default is written as after the flag, and `[]` leaves the option unset.
/// The part after the comma is the setter of `Packer`: `assign` replaces the field, and `push` adds to a list.
#[rustfmt::skip]
macro_rules! option_table { ($reader:ident) => { $reader! {
    /// The folder to write to, created if missing.
    output: PathBuf = ["out"] "DIR", assign(folder: impl Into<PathBuf>) => folder.into();
    /// The stem of the output files.
    name: String = ["atlas"] "NAME", assign(name: impl Into<String>) => name.into();
    /// A pattern for the stems of the files, such as `{name}-{page}.{hash}`. It may have `{scale}` too.
    file_name: Option<String> = [] "PATTERN", assign(pattern: impl Into<String>) => Some(pattern.into());
    /// The engine that draws the atlas. It brings its formats and conventions as defaults.
    engine: Option<Engine> = [] "NAME", assign(engine: Engine) => Some(engine);
    /// The data files to write beside the pages.
    format: Vec<Format> = ["mlem,json"] "LIST", assign(formats: impl IntoIterator<Item = Format>) => formats.into_iter().collect();
    /// A folder for the HTML preview, which keeps it out of the files that ship.
    preview: Option<PathBuf> = [] "DIR", assign(folder: impl Into<PathBuf>) => Some(folder.into());
    /// The types of files that are picked up in folders.
    input_types: Vec<InputType> = ["png"] "LIST", assign(types: impl IntoIterator<Item = InputType>) => types.into_iter().collect();
    /// Whether art with another colour profile than sRGB keeps its stored values, or is converted.
    color_profile: ColorProfile = ["keep"] "MODE", assign(mode: ColorProfile) => mode;
    /// Pack only the files and folders whose path inside the input folder matches. Repeatable.
    include: Vec<String> = [] "GLOB", push(glob: impl Into<String>) => glob.into();
    /// Leave out files and folders whose path inside the input folder matches. Repeatable.
    exclude: Vec<String> = [] "GLOB", push(glob: impl Into<String>) => glob.into();
    /// A folder whose files replace those of the same name in the inputs, and add to them. Repeatable.
    overlay: Vec<PathBuf> = [] "DIR", push(folder: impl Into<PathBuf>) => folder.into();
    /// Start sprite names with the input folder's own name.
    prefix_folder: bool = ["false"] "", assign(on: bool) => on;
    /// Drop the extension from sprite names: `load.png` becomes `load`.
    trim_names: bool = ["false"] "", assign(on: bool) => on;
    /// Cut each image into sprites: `32x32`, `islands`, or a grid like `columns=4,rows=2,margin=1,spacing=2`.
    slice: Option<Slice> = [] "HOW", assign(slice: Slice) => Some(slice);
    /// Make a sprite of each layer of Aseprite and Photoshop files, or of each slice of Aseprite files.
    split: Split = ["none"] "WHAT", assign(split: Split) => split;
    /// A colour that becomes transparent: `#ff00ff`, or `corner` for that of the top left pixel.
    color_key: ColorKey = ["none"] "COLOR", assign(key: ColorKey) => key;
    /// Read the frame of a `.9.png` as its nine-slice and its content area.
    nine_patch: bool = ["true"] "", assign(on: bool) => on;
    /// The borders that do not stretch, of sprites without their own: `12` or `left,top,right,bottom`. `none` removes those of the art.
    nine_slice: Option<Borders> = [] "BORDERS", assign(borders: impl Into<Option<NineSlice>>) => Some(Borders(borders.into()));
    /// A kind of map and the suffix of its files, such as `normal=_n`. Maps get pages of the same layout. Repeatable.
    map: Vec<MapKind> = [] "KIND=SUFFIX", push(kind: impl Into<String>, suffix: impl Into<String>) => MapKind { name: kind.into(), suffix: suffix.into() };
    /// Cut transparent borders.
    trim: bool = ["true"] "", assign(on: bool) => on;
    /// When trimming, alpha at or below this counts as transparent.
    trim_threshold: u8 = ["0"] "N", assign(alpha: u8) => alpha;
    /// Cut as much left as right, so that a flipped sprite stays in place in any engine.
    trim_symmetric: bool = ["false"] "", assign(on: bool) => on;
    /// Let sprites with equal pixels after trimming share one rectangle.
    dedupe: bool = ["true"] "", assign(on: bool) => on;
    /// Store sprites as several rectangles where that saves room.
    pieces: bool = ["false"] "", assign(on: bool) => on;
    /// The pixels that one more piece must save.
    piece_cost: u32 = ["100"] "N", assign(pixels: u32) => pixels;
    /// Give sprites an outline to draw, against overdraw.
    mesh: bool = ["false"] "", assign(on: bool) => on;
    /// The pixels that one more vertex of a mesh must save.
    vertex_cost: u32 = ["25"] "N", assign(pixels: u32) => pixels;
    /// The hit area that is traced from each sprite's alpha.
    hit_area: HitArea = ["none"] "KIND", assign(kind: HitArea) => kind;
    /// When a hit area is traced, alpha above this is solid.
    hit_threshold: u8 = ["127"] "N", assign(alpha: u8) => alpha;
    /// Pixels between sprites.
    padding: u32 = ["2"] "N", assign(pixels: u32) => pixels;
    /// Edge pixels repeated into the padding, on sides that were not trimmed.
    extrude: u32 = ["1"] "N", assign(pixels: u32) => pixels;
    /// Pixels between the sprites and the page's edge.
    border: u32 = ["0"] "N", assign(pixels: u32) => pixels;
    /// What becomes of the colour under alpha 0.
    alpha: Alpha = ["bleed"] "MODE", assign(mode: Alpha) => mode;
    /// How many pixels deep colour bleeds into transparency.
    bleed: u32 = ["2"] "N", assign(pixels: u32) => pixels;
    /// The largest page. Further pages are added as needed.
    max_size: Size = ["4096"] "N|WxH", assign(width: u32, height: u32) => Size::new(width, height);
    /// What becomes of a sprite that is larger than a page.
    oversize: Oversize = ["error"] "MODE", assign(mode: Oversize) => mode;
    /// Fail, with the size needed, instead of adding a page.
    single_page: bool = ["false"] "", assign(on: bool) => on;
    /// Make the sides of pages powers of two.
    pot: bool = ["false"] "", assign(on: bool) => on;
    /// With `pot`, prefer several smaller pages to one that is mostly empty.
    pot_split: bool = ["false"] "", assign(on: bool) => on;
    /// Make pages square.
    square: bool = ["false"] "", assign(on: bool) => on;
    /// Make positions and the sides of pages multiples of this.
    align: u32 = ["1"] "N", assign(pixels: u32) => pixels;
    /// How sprites are placed.
    algorithm: Algorithm = ["skyline"] "NAME", assign(algorithm: Algorithm) => algorithm;
    /// Leave sprites where the last run put them, and keep their places in a file beside the pages.
    keep_layout: bool = ["false"] "", assign(on: bool) => on;
    /// How much time goes into packing and compression.
    effort: Effort = ["default"] "LEVEL", assign(level: Effort) => level;
    /// The pivot on the untrimmed image: `center`, `bottom-center` and the like, `0.5,1` or `12px,30px`. `none` removes those of the art.
    pivot: Option<Pivot> = [] "P", assign(pivot: Pivot) => Some(pivot);
    /// Allow quarter turns, if every chosen format can express them.
    rotate: bool = ["false"] "", assign(on: bool) => on;
    /// A Lua exporter. Repeatable.
    script: Vec<PathBuf> = [] "FILE", push(file: impl Into<PathBuf>) => file.into();
    /// Write one set of files for each of these scales.
    scale: Vec<f64> = ["1"] "LIST", assign(scales: impl IntoIterator<Item = f64>) => scales.into_iter().collect();
    /// The scale at which the art is drawn.
    source_scale: f64 = ["1"] "N", assign(scale: f64) => scale;
    /// How sprites are scaled.
    filter: Filter = ["smooth"] "NAME", assign(filter: Filter) => filter;
    /// The files that every page is written as: `png`, `webp`, `jpg`, or a GPU codec such as `bc7`. Data files name the first.
    image_format: Vec<ImageFormat> = ["png"] "LIST", assign(formats: impl IntoIterator<Item = ImageFormat>) => formats.into_iter().collect();
    /// From 1 to 100, for `webp` and `jpg`. Without it, or with `lossless`, WebP is exact and JPEG takes 90.
    quality: Quality = [] "N", assign(quality: u32) => Quality(Some(quality));
    /// From 1 to 100, for `bc7` and ASTC. Below 100, they take more error for a file that compresses better.
    gpu_quality: u32 = ["100"] "N", assign(quality: u32) => quality;
    /// The number of mip levels below the full size in which sprites stay apart.
    mipmaps: u32 = ["0"] "N", assign(levels: u32) => levels;
    /// Start GPU files with the bottom row.
    flip_y: bool = ["false"] "", assign(on: bool) => on;
    /// Fail if the pages of one scale take more than this on the GPU, such as `32MB`.
    max_memory: Option<Memory> = [] "SIZE", assign(bytes: u64) => Some(Memory(bytes));
    /// Fail if all atlases together cost a player more than this, such as `download=4MB,memory=64MB`.
    budget: Option<Budget> = [] "LIMITS", assign(download: Option<u64>, memory: Option<u64>) => Some(Budget { download: download.map(Memory), memory: memory.map(Memory), drops_inherited: true });
    /// The precision that the pages' values are reduced to.
    pixel_format: PixelFormat = ["RGBA8888"] "F", assign(format: PixelFormat) => format;
    /// Dither when the pixel format loses precision.
    dither: bool = ["false"] "", assign(on: bool) => on;
    /// Make one atlas of each direct subfolder, named after it.
    per_folder: bool = ["false"] "", assign(on: bool) => on;
    /// Read and write `.atlas` pivots as MLEM's `pivotRelative: true` expects.
    pivot_relative: bool = ["false"] "", assign(on: bool) => on;
    /// The codes of the warnings that are not shown. The list adds to any that is inherited.
    allow: Vec<CodeName> = [] "CODES", push(code: impl Into<String>) => CodeName(code.into());
} }; }

pub(crate) use option_table;
