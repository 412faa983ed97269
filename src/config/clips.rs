//! Animations that a user writes by hand.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Globs;
use super::place::{Place, at_place};
use super::ranges::{check_fps, check_globs};
use crate::model::{Diagnostic, Direction, diagnostic};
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
    /// The names of sprites, or globs for them.
    pub(crate) frames: Vec<String>,
    pub(crate) fps: Option<f64>,
    /// The milliseconds of each frame, or one time for all. It is empty if they are not given.
    pub(crate) durations: Vec<f64>,
    pub(crate) looping: Option<bool>,
    pub(crate) direction: Direction,
    /// Where the config file states the animation, if it comes from one.
    pub(crate) place: Option<Place>,
    /// Whether it is offered to several atlases, of which only those that have its frames take it.
    pub(crate) is_shared: bool,
}

impl Clip {
    /// An animation of these frames. Each is a sprite's name, or a glob whose sprites come in natural order.
    /// Frames may repeat.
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

    /// The speed at which the frames play.
    pub fn fps(mut self, frames_per_second: f64) -> Self {
        self.fps = Some(frames_per_second);
        self
    }

    /// In place of a speed, how long each frame lasts, or one time for all.
    pub fn durations(mut self, milliseconds: impl IntoIterator<Item = f64>) -> Self {
        self.durations = milliseconds.into_iter().collect();
        self
    }

    /// Whether the animation repeats.
    pub fn looping(mut self, on: bool) -> Self {
        self.looping = Some(on);
        self
    }

    /// The order in which the frames play.
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = direction;
        self
    }

    /// Fails if the name, the frames or the timing is invalid. Whether the frames exist is not known yet.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        if self.name.split('/').any(str::is_empty) || self.name.contains(char::is_control) {
            return Err(diagnostic!(InvalidAnimation, "expected a name such as \"hero/run\", found {:?}", self.name));
        }
        if self.frames.is_empty() {
            return Err(diagnostic!(InvalidAnimation, "expected frames, such as frames = [\"hero/run_*\"]"));
        }
        if self.fps.is_some() && !self.durations.is_empty() {
            return Err(diagnostic!(InvalidAnimation, "expected `fps` or `durations`, found both"));
        }
        if let Some(duration) = self.durations.iter().find(|&duration| !(1.0..=1e6).contains(duration)) {
            return Err(diagnostic!(InvalidValue, "expected durations of 1 to 1000000 milliseconds, found {duration}"));
        }
        check_globs(&self.frames)?;
        self.fps.map_or(Ok(()), check_fps)
    }

    /// Adds the animation's name, and its place in the config file, to a diagnostic about it.
    pub(crate) fn locate(&self, cause: Diagnostic) -> Diagnostic {
        at_place(cause.prefixed(format_args!("the animation `{}`: ", self.name)), self.place.as_ref())
    }

    /// The warning that no atlas has the animation's frames.
    pub(crate) fn unused_warning(&self) -> Diagnostic {
        self.locate(diagnostic!(UnusedAnimation, "no atlas has its frames, such as `{}`", self.frames[0]))
            .of_sprites(&self.frames)
    }
}

/// The hand-written animations of a table, checked and ready to be matched. It records which of them an atlas has used.
pub(crate) struct ClipSet {
    /// The animations, with their names and frames in the same Unicode form as the names of sprites.
    pub list: Vec<Clip>,
    /// The frames of all animations as globs. Their numbers run on from one animation to the next.
    pub globs: Globs,
    /// For each animation, whether an atlas has used it so far.
    is_used: Vec<AtomicBool>,
}

impl ClipSet {
    /// Fails if an animation is invalid. With `per_folder`, each is offered to all atlases of the table.
    pub fn new(clips: &[Clip], per_folder: bool) -> Result<Self, Diagnostic> {
        let mut list = clips.to_vec();
        let mut all_frames = Vec::new();
        for clip in &mut list {
            clip.check().map_err(|fault| clip.locate(fault))?;
            clip.is_shared |= per_folder;
            clip.name = names::normalize(&clip.name).into_owned();
            for frame in &mut clip.frames {
                *frame = names::normalize(frame).into_owned();
            }
            all_frames.extend_from_slice(&clip.frames);
        }
        let is_used = list.iter().map(|_| AtomicBool::new(false)).collect();
        Ok(Self { list, globs: Globs::new(&all_frames)?, is_used })
    }

    /// Records that an atlas has used the animation at this index of the list.
    pub fn note_use(&self, index: usize) {
        self.is_used[index].store(true, Ordering::Relaxed);
    }

    /// The animations that an atlas has used so far if `used` is true, and else the others.
    pub fn filter_by_use(&self, used: bool) -> impl Iterator<Item = &Clip> {
        let clips = self.list.iter().zip(&self.is_used);
        clips.filter(move |(_, is_used)| is_used.load(Ordering::Relaxed) == used).map(|(clip, _)| clip)
    }
}
