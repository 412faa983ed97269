//! The frame that an animation shows at a time.

use crate::{AnimationSettings, Error};

/// Sprites that are shown one after another. It has at least one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    frames: Vec<String>,
    /// The millisecond at which each frame ends.
    ends: Vec<f64>,
    looping: bool,
}

impl Animation {
    pub(crate) fn new(name: &str, frames: Vec<String>, settings: &AnimationSettings) -> Result<Self, Error> {
        let mut ends = Vec::with_capacity(frames.len());
        if settings.durations.is_empty() {
            ends.extend((1..=frames.len()).map(|count| 1000.0 * count as f64 / settings.fps));
        }
        for duration in &settings.durations {
            ends.push(ends.last().unwrap_or(&0.0) + duration);
        }
        let is_timed = ends.first().is_some_and(|&first| first > 0.0) && ends.iter().all(|end| end.is_finite());
        if !is_timed || !ends.is_sorted() || ends.len() != frames.len() {
            let cause = format!("the animation `{name}` does not have frames with one positive time each");
            return Err(Error::Invalid(format!("{cause}; pack it again")));
        }
        Ok(Self { frames, ends, looping: settings.looping })
    }

    /// The names of its sprites, in the order in which they play. A name may repeat.
    pub fn frames(&self) -> &[String] {
        &self.frames
    }

    /// Whether it repeats.
    pub fn looping(&self) -> bool {
        self.looping
    }

    /// How long one pass lasts, in seconds.
    pub fn seconds(&self) -> f64 {
        self.milliseconds() / 1000.0
    }

    /// The index of the frame that shows this long after the start. Unless it repeats, the last frame stays.
    pub fn index_at(&self, seconds: f64) -> usize {
        let mut time = seconds * 1000.0;
        if self.looping {
            time = time.rem_euclid(self.milliseconds());
        }
        self.ends.partition_point(|&end| end <= time).min(self.frames.len() - 1)
    }

    /// The name of the sprite that shows this long after the start.
    pub fn frame_at(&self, seconds: f64) -> &str {
        &self.frames[self.index_at(seconds)]
    }

    fn milliseconds(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }
}
