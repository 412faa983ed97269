//! Settings for some of an atlas's sprites, chosen by glob.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Globs;
use super::options::check_range;
use super::shapes::ShapeSettings;
use crate::model::{Diagnostic, GdxEntry, NineSlice, Pivot, Rect, Slice, diagnostic, fault};
use crate::support::limits;

/// Settings for the sprites whose path or name matches a glob. Where two rules set the same thing, the later wins.
///
/// ```
/// use atlasmith::{Packer, Pivot, Rule};
/// let heroes = Rule::new("hero/**").pivot(Pivot::Fraction(0.5, 1.0)).data("team", "blue");
/// let packed = Packer::new("game").input("assets-example").rule(heroes).pack()?;
/// let hero = packed.pages[0].images.iter().find(|image| image.name == "hero/run_1.png").unwrap();
/// assert_eq!((hero.pivot, hero.data["team"].as_str()), (Some((24.0, 48.0)), "blue"));
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Rule {
    pub(crate) globs: Vec<String>,
    pub(crate) settings: SpriteSettings,
    pub(crate) place: Option<Place>,
}

/// Where a config file states a rule or an animation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: PathBuf,
    pub line: usize,
}

impl Place {
    pub(super) fn mark(place: Option<&Self>, fault: Diagnostic) -> Diagnostic {
        match place {
            Some(place) => fault.in_file(&place.file).at_line(place.line),
            None => fault,
        }
    }
}

/// The borders around a nine-patch's content, across and down, where its frame marks them.
pub(crate) type ContentArea = [Option<[u32; 2]>; 2];

/// What rules, or the file that a sprite came from, say about it. The atlas's options cover the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpriteSettings {
    pub pivot: Option<Pivot>,
    pub trim: Option<bool>,
    pub extrude: Option<u32>,
    pub nine_slice: Option<NineSlice>,
    pub data: BTreeMap<String, String>,
    pub fps: Option<f64>,
    pub looping: Option<bool>,
    pub trim_symmetric: Option<bool>,
    pub animation: Option<bool>,
    pub shapes: ShapeSettings,
    /// These three apply to a whole file.
    pub slice: Option<Slice>,
    pub layers: Option<Vec<String>>,
    pub hide_layers: Option<Vec<String>>,
    /// The rest comes from the file alone. A duration is in ms.
    pub content: ContentArea,
    pub duration: Option<f64>,
    pub gdx: Option<Arc<GdxEntry>>,
    /// What trimming leaves of the canvas, even where that is transparent.
    pub least_crop: Option<Rect>,
}

impl Rule {
    /// A rule that sets nothing yet.
    pub fn new(glob: impl Into<String>) -> Self {
        Self { globs: vec![glob.into()], settings: SpriteSettings::default(), place: None }
    }

    /// The pivot, on the untrimmed image.
    pub fn pivot(mut self, pivot: Pivot) -> Self {
        self.settings.pivot = Some(pivot);
        self
    }

    /// Whether transparent borders are cut.
    pub fn trim(mut self, on: bool) -> Self {
        self.settings.trim = Some(on);
        self
    }

    /// Whether as much is cut left as right.
    pub fn trim_symmetric(mut self, on: bool) -> Self {
        self.settings.trim_symmetric = Some(on);
        self
    }

    /// How the files are cut into sprites.
    pub fn slice(mut self, slice: Slice) -> Self {
        self.settings.slice = Some(slice);
        self
    }

    /// Draws only the layers and groups of Aseprite files that match these globs, even if they are hidden.
    pub fn layers(mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.layers = Some(globs.into_iter().map(Into::into).collect());
        self
    }

    /// Leaves out the layers and groups of Aseprite files that match these globs.
    pub fn hide_layers(mut self, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.hide_layers = Some(globs.into_iter().map(Into::into).collect());
        self
    }

    /// Whether numbered sprites, and the frames of files, form animations by themselves.
    pub fn animation(mut self, on: bool) -> Self {
        self.settings.animation = Some(on);
        self
    }

    /// Edge pixels repeated into the padding.
    pub fn extrude(mut self, pixels: u32) -> Self {
        self.settings.extrude = Some(pixels);
        self
    }

    /// The borders that do not stretch. Such sprites are never trimmed or rotated.
    pub fn nine_slice(mut self, borders: NineSlice) -> Self {
        self.settings.nine_slice = Some(borders);
        self
    }

    /// Adds one entry of custom data.
    pub fn data(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.data.insert(key.into(), value.into());
        self
    }

    /// The speed of the animations that the sprites are frames of.
    pub fn fps(mut self, frames_per_second: f64) -> Self {
        self.settings.fps = Some(frames_per_second);
        self
    }

    /// Whether the animations that the sprites are frames of repeat.
    pub fn looping(mut self, on: bool) -> Self {
        self.settings.looping = Some(on);
        self
    }

    pub(crate) fn unused_warning(&self) -> Diagnostic {
        let warning = diagnostic!(UnusedRule, "the rule for `{}` matches no sprite", self.globs.join(", "));
        Place::mark(self.place.as_ref(), warning)
    }
}

/// The rules of a table, ready to be applied. It notes which of them have matched.
pub(crate) struct RuleSet {
    pub list: Vec<Rule>,
    /// Whether any of them decides how a file is read.
    pub concern_files: bool,
    globs: Globs,
    used: Vec<AtomicBool>,
}

impl RuleSet {
    pub fn new(rules: &[Rule]) -> Result<Self, Diagnostic> {
        let mut globs = Globs::default();
        for (number, rule) in rules.iter().enumerate() {
            let in_rule =
                |fault: Diagnostic| fault.prefixed(format_args!("the rule for `{}`: ", rule.globs.join(", ")));
            rule.settings.check().map_err(in_rule)?;
            for glob in &rule.globs {
                globs.add(glob, number).map_err(in_rule)?;
            }
        }
        let used = rules.iter().map(|_| AtomicBool::new(false)).collect();
        Ok(Self {
            list: rules.to_vec(),
            concern_files: rules.iter().any(|rule| rule.settings.concern_files()),
            globs,
            used,
        })
    }

    /// Lays the rules that match any of the names over `settings`, in their order.
    pub fn apply(&self, names: &[&str], settings: &mut SpriteSettings) {
        let mut numbers = Vec::new();
        for name in names {
            self.globs.find(name, &mut numbers);
        }
        numbers.sort_unstable();
        numbers.dedup();
        for number in numbers {
            settings.overlay(&self.list[number].settings);
            self.used[number].store(true, Ordering::Relaxed);
        }
    }

    /// The rules that have, or have not, matched so far.
    pub fn with_use(&self, used: bool) -> impl Iterator<Item = &Rule> {
        let pairs = self.list.iter().zip(&self.used);
        pairs.filter(move |(_, flag)| flag.load(Ordering::Relaxed) == used).map(|(rule, _)| rule)
    }
}

impl SpriteSettings {
    /// The error says what was expected.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        self.pivot.map_or(Ok(()), Pivot::check)?;
        check_range(self.extrude.unwrap_or(0), 0, limits::SPACING)?;
        self.slice.map_or(Ok(()), Slice::check)?;
        for globs in [&self.layers, &self.hide_layers].into_iter().flatten() {
            Globs::new(globs)?;
        }
        self.shapes.check()?;
        check_fps(self.fps)
    }

    fn concern_files(&self) -> bool {
        self.slice.is_some() || self.layers.is_some() || self.hide_layers.is_some()
    }

    fn overlay(&mut self, later: &Self) {
        self.pivot = later.pivot.or(self.pivot);
        self.trim = later.trim.or(self.trim);
        self.extrude = later.extrude.or(self.extrude);
        self.nine_slice = later.nine_slice.or(self.nine_slice);
        self.data.extend(later.data.clone());
        self.fps = later.fps.or(self.fps);
        self.looping = later.looping.or(self.looping);
        self.trim_symmetric = later.trim_symmetric.or(self.trim_symmetric);
        self.animation = later.animation.or(self.animation);
        self.shapes.overlay(&later.shapes);
        self.slice = later.slice.or(self.slice);
        self.layers = later.layers.clone().or(self.layers.take());
        self.hide_layers = later.hide_layers.clone().or(self.hide_layers.take());
    }
}

pub(super) fn check_fps(fps: Option<f64>) -> Result<(), Diagnostic> {
    match fps {
        Some(fps) if !(0.001..=1000.0).contains(&fps) => {
            Err(fault!("expected 0.001 to 1000 frames per second, found {fps}"))
        }
        _ => Ok(()),
    }
}
