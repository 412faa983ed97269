//! The library's entry point for one atlas.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Packed, PackedRgba, build_script, run_batch};
use crate::config::{Clip, MemoryArt, MemoryImage, Rule, Settings};
use crate::decode;
use crate::export;
use crate::export::Custom;
use crate::model::{Atlas, AtlasImage, Diagnostic, Image, Progress, Report, Result, Size, Spelling, diagnostic};
use crate::run::{self, AtlasConfig, Batch, RunOptions};

/// Packs sprites into an atlas.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// use atlasmith::{Format, Packer};
///
/// let packer = Packer::new("sprites").input("assets-example").format([Format::Json]).max_size(1024, 1024);
/// let report = packer.output(folder.path()).run()?;
/// assert_eq!(report.atlases[0].pages[0].file, "sprites.png");
/// assert!(folder.path().join("sprites.json").is_file());
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Packer {
    pub(super) config: AtlasConfig,
    pub(super) run: RunOptions,
}

impl Packer {
    /// A packer with the default options, whose files take `name` as their stem.
    pub fn new(name: impl Into<String>) -> Self {
        Self::default().name(name)
    }

    /// Adds a folder of art, one file of it, or the data file of an existing atlas.
    #[must_use]
    pub fn input(mut self, path: impl Into<PathBuf>) -> Self {
        self.config.settings.inputs.push(path.into());
        self
    }

    /// Adds an image held in memory: rows from the top, four bytes to a pixel, with straight alpha.
    #[must_use]
    pub fn image(mut self, name: impl Into<String>, width: u32, height: u32, rgba: impl AsRef<[u8]>) -> Self {
        let art = image_of(Size::new(width, height), rgba.as_ref()).map(MemoryArt::Pixels);
        self.config.settings.images.push(MemoryImage { name: name.into(), art });
        self
    }

    /// Adds a file of art held in memory, such as a PNG or an Aseprite file. `name` is its path inside an input
    /// folder. Like a file that is itself an input, it needs no `input_types`.
    ///
    /// ```
    /// let bytes = std::fs::read("assets-example/hero/run_1.png")?;
    /// let packed = atlasmith::Packer::new("game").file("mods/hero.png", bytes).pack_rgba()?;
    /// assert!(packed.sprite("mods/hero.png").is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn file(mut self, name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        let art = Ok(MemoryArt::File(bytes.as_ref().into()));
        self.config.settings.images.push(MemoryImage { name: name.into(), art });
        self
    }

    /// Adds a rule for some of the sprites.
    #[must_use]
    pub fn rule(mut self, rule: Rule) -> Self {
        self.config.settings.rules.extend([rule]);
        self
    }

    /// Adds an animation by hand.
    #[must_use]
    pub fn animation(mut self, clip: Clip) -> Self {
        self.config.settings.clips.push(clip);
        self
    }

    /// Adds a format of your own: for each page, what `export` returns becomes the file `STEM.extension`.
    ///
    /// The cache cannot see inside a closure, so every run packs anew. Unchanged files are still left alone.
    ///
    /// ```
    /// let packed = atlasmith::Packer::new("dots")
    ///     .image("red", 1, 1, [255, 0, 0, 255])
    ///     .format([])
    ///     .exporter("csv", |images, atlas| format!("{},{},{}", atlas.name, images[0].name, images[0].w))
    ///     .pack()?;
    /// assert_eq!(packed.files, [("dots.csv".to_owned(), b"dots.png,red,1".to_vec())]);
    /// # Ok::<(), atlasmith::Error>(())
    /// ```
    #[must_use]
    pub fn exporter<T: Into<Vec<u8>>>(
        mut self,
        extension: impl Into<String>,
        export: impl Fn(&[AtlasImage], &Atlas) -> T + Send + Sync + 'static,
    ) -> Self {
        let export = Arc::new(move |images: &[AtlasImage], atlas: &Atlas| Ok(export(images, atlas).into()));
        self.config.closures.push(Custom {
            label: "an exporter".into(),
            extension: extension.into(),
            cache_key: None,
            export,
        });
        self
    }

    /// Packs even if the cache says that nothing changed, and replaces the files in the way that were changed since
    /// atlasmith wrote them, or that it did not write. It deletes nothing more, and never touches an input.
    #[must_use]
    pub fn force(mut self, on: bool) -> Self {
        self.run.force = on;
        self
    }

    /// Whether to use the cache of GPU blocks that all runs share, which is the default. The output is the same either way.
    #[must_use]
    pub fn cache(mut self, on: bool) -> Self {
        self.run.no_cache = !on;
        self
    }

    /// With [`keep_layout`](Self::keep_layout), starts the layout afresh.
    #[must_use]
    pub fn repack(mut self, on: bool) -> Self {
        self.run.repack = on;
        self
    }

    /// Makes any warning that `allow` does not list an error, so that the atlas fails and is not written.
    #[must_use]
    pub fn deny_warnings(mut self, on: bool) -> Self {
        self.run.deny_warnings = on;
        self
    }

    /// The number of threads; 0, the default, is one for each core. With 1, the caller's thread does all the work.
    /// The output does not depend on it.
    #[must_use]
    pub fn threads(mut self, count: usize) -> Self {
        self.run.threads = count;
        self
    }

    /// Calls `report` as the work goes on, from any thread.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.run.progress = Some(Arc::new(report));
        self
    }

    /// Writes the atlas to the output folder, as `atlasmith pack` does. A run that fails changes nothing there.
    pub fn run(&self) -> Result<Report> {
        run_batch(self.batch(), self.run.clone())?.into_result()
    }

    /// Writes nothing, and reports what [`run`](Self::run) would change. See [`Report::is_up_to_date`].
    pub fn check(&self) -> Result<Report> {
        run_batch(self.batch(), RunOptions { check: true, ..self.run.clone() })?.into_result()
    }

    /// Writes the atlas and its Rust module to `OUT_DIR`, and tells Cargo when to run the script again.
    ///
    /// ```no_run
    /// fn main() -> Result<(), atlasmith::Error> {
    ///     atlasmith::Packer::new("sprites").input("assets/sprites").run_in_build_script()?;
    ///     Ok(())
    /// }
    /// ```
    pub fn run_in_build_script(&self) -> Result<Report> {
        build_script::run(self.batch(), self.run.clone())
    }

    /// Packs without writing anything.
    ///
    /// ```
    /// let packed = atlasmith::Packer::new("dots")
    ///     .image("left", 2, 1, [9, 9, 9, 255, 0, 0, 0, 0])
    ///     .image("right", 2, 1, [0, 0, 0, 0, 9, 9, 9, 255])
    ///     .pack()?;
    /// let [left, right] = &packed.pages[0].images[..] else { unreachable!() };
    /// assert_eq!((left.x, left.y), (right.x, right.y));
    /// assert_eq!((left.crop_x, right.crop_x), (0, 1));
    /// # Ok::<(), atlasmith::Error>(())
    /// ```
    pub fn pack(&self) -> Result<Packed> {
        let Self { config, run } = self.clone();
        let built = run::on_threads(run.threads, move || run::build_in_memory(&config, &run));
        built.map(Packed::new).map_err(|error| error.spelt(&Spelling::KEYS))
    }

    /// Packs into plain pixels, for a game that packs at run time. Nothing is encoded, and no file is made.
    ///
    /// ```
    /// let packed = atlasmith::Packer::new("dots").image("red", 1, 1, [255, 0, 0, 255]).pack_rgba()?;
    /// let (page, red) = packed.sprite("red").unwrap();
    /// let page = &packed.pages[page];
    /// let start = 4 * (red.y * page.atlas.w + red.x) as usize;
    /// assert_eq!(page.rgba[start..start + 4], [255, 0, 0, 255]);
    /// # Ok::<(), atlasmith::Error>(())
    /// ```
    pub fn pack_rgba(&self) -> Result<PackedRgba> {
        let Self { mut config, run } = self.clone();
        // The formats that nobody has asked for must not refuse a name or a rotation.
        if config.settings.options.engine.is_none() && !config.settings.options.is_set("format") {
            export::drop_formats(&mut config.settings.options);
        }
        let drawn = run::on_threads(run.threads, move || run::draw_in_memory(&config, &run));
        let (pages, warnings) = drawn.map_err(|error| error.spelt(&Spelling::KEYS))?;
        Ok(PackedRgba::new(pages, warnings))
    }

    fn batch(&self) -> Batch {
        Batch::of_one(self.config.clone(), Spelling::KEYS)
    }
}

/// Checks and copies the pixels that a program hands over.
fn image_of(size: Size, rgba: &[u8]) -> Result<Arc<Image>, Diagnostic> {
    decode::check_size(size)?;
    let bytes = size.area() * 4;
    if bytes != rgba.len() as u64 {
        return Err(diagnostic!(
            InvalidValue,
            "an image of {size} takes {bytes} bytes of RGBA, but {} were given",
            rgba.len()
        ));
    }
    Ok(Arc::new(Image { size, pixels: bytemuck::pod_collect_to_vec(rgba) }))
}

impl fmt::Debug for Packer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { inputs, options, rules, .. } = &self.config.settings;
        f.debug_struct("Packer")
            .field("inputs", inputs)
            .field("options", options)
            .field("rules", rules)
            .finish_non_exhaustive()
    }
}
