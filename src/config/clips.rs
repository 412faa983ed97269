//! Animations that a user writes by hand.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Globs;
use super::rules::{Place, check_fps};
use crate::model::{Diagnostic, Direction, diagnostic, fault};
use crate::support::names;

/// An animation written by hand. It replaces one of the same name that the art gives.
///
/// ```
/// use atlasmith::{Clip, Packer};
/// let blink = Clip::new("blink", ["hero/idle_1", "hero/idle_2", "hero/idle_1"]).durations([900.0, 80.0, 400.0]);
/// let packed = Packer::new("game").input("assets-example").animation(blink).pack()?;
/// let blink = &packed.pages[0].atlas.animations[0];
/// assert_eq!((blink.frames[2].as_str(), blink.durations[1]), ("hero/idle_1.png", 80.0));
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Clip {
    pub(crate) name: String,
    pub(crate) frames: Vec<String>,
    pub(crate) fps: Option<f64>,
    pub(crate) durations: Vec<f64>,
    pub(crate) looping: Option<bool>,
    pub(crate) direction: Direction,
    pub(crate) place: Option<Place>,
    /// Whether it is offered to several atlases, of which only those that have its frames take it.
    pub(crate) is_shared: bool,
}

impl Clip {
    /// Each frame is a sprite's name, or a glob whose sprites come in natural order. Frames may repeat.
    pub fn new(name: impl Into<String>, frames: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            name: name.into(),
            frames: frames.into_iter().map(Into::into).collect(),
            fps: None,
            durations: Vec::new(),
            looping: None,
            direction: Direction::Forward,
            place: None,
            is_shared: false,
        }
    }

    /// The speed.
    pub fn fps(mut self, frames_per_second: f64) -> Self {
        self.fps = Some(frames_per_second);
        self
    }

    /// In place of a speed, how long each frame lasts, or one time for all.
    pub fn durations(mut self, milliseconds: impl IntoIterator<Item = f64>) -> Self {
        self.durations = Vec::from_iter(milliseconds);
        self
    }

    /// Whether it repeats.
    pub fn looping(mut self, on: bool) -> Self {
        self.looping = Some(on);
        self
    }

    /// The order in which the frames play.
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = direction;
        self
    }

    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        if self.name.split('/').any(str::is_empty) || self.name.contains(char::is_control) {
            return Err(fault!("expected a name such as \"hero/run\", found {:?}", self.name));
        }
        if self.frames.is_empty() {
            return Err("expected frames, such as frames = [\"hero/run_*\"]".into());
        }
        if self.fps.is_some() && !self.durations.is_empty() {
            return Err("expected `fps` or `durations`, found both".into());
        }
        if let Some(time) = self.durations.iter().find(|time| !(1.0..=1e6).contains(*time)) {
            return Err(fault!("expected durations of 1 to 1000000 milliseconds, found {time}"));
        }
        Globs::new(&self.frames)?;
        check_fps(self.fps)
    }

    pub(crate) fn fault(&self, cause: Diagnostic) -> Diagnostic {
        Place::mark(self.place.as_ref(), cause.prefixed(format_args!("the animation `{}`: ", self.name)))
    }

    pub(crate) fn unused_warning(&self) -> Diagnostic {
        self.fault(diagnostic!(UnusedAnimation, "no atlas has its frames, such as `{}`", self.frames[0]))
    }
}

/// The animations of a table, ready to be looked for. It notes which of them have been found.
pub(crate) struct ClipSet {
    pub list: Vec<Clip>,
    /// The frames of all, numbered in one run.
    pub globs: Globs,
    used: Vec<AtomicBool>,
}

impl ClipSet {
    pub fn new(clips: &[Clip], per_folder: bool) -> Result<Self, Diagnostic> {
        let (mut list, mut frames) = (clips.to_vec(), Vec::new());
        for clip in &mut list {
            clip.check().map_err(|fault| clip.fault(fault))?;
            clip.is_shared |= per_folder;
            for name in clip.frames.iter_mut().chain([&mut clip.name]) {
                *name = names::normalize(name).into();
            }
            frames.extend_from_slice(&clip.frames);
        }
        Ok(Self { globs: Globs::new(&frames)?, used: list.iter().map(|_| AtomicBool::new(false)).collect(), list })
    }

    pub fn note_use(&self, number: usize) {
        self.used[number].store(true, Ordering::Relaxed);
    }

    /// Those that have, or have not, been found so far.
    pub fn with_use(&self, used: bool) -> impl Iterator<Item = &Clip> {
        let pairs = self.list.iter().zip(&self.used);
        pairs.filter(move |(_, flag)| flag.load(Ordering::Relaxed) == used).map(|(clip, _)| clip)
    }
}
