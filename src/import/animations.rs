//! Reads the animations that a data file lists, in the keys of PixiJS, Phaser, Cocos2d and atlasmith's own JSON.

use super::findings::Findings;
use super::tree::Node;
use crate::model::{Diagnostic, Direction, round_for_printing};
use crate::support::limits;

/// The frames per second of an animation of Phaser that states none.
const PHASER_DEFAULT_FPS: f64 = 24.0;

/// An animation as the data file of an existing atlas states it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StatedAnimation {
    pub name: String,
    /// The names of the regions that are its frames. They may be in another data file.
    pub frames: Vec<String>,
    /// How many milliseconds each frame shows. It is empty if the file does not say.
    pub durations: Vec<f64>,
    pub fps: Option<f64>,
    pub looping: Option<bool>,
    pub direction: Direction,
    /// How often it plays, or 0 for ever.
    pub plays: u32,
    /// Whether its first frame is a region of the data file that states it.
    pub starts_in_own_file: bool,
    /// Whether it is a tag of Aseprite, whose name is no path.
    pub is_tag: bool,
}

impl StatedAnimation {
    /// An animation that plays these frames forwards, and says nothing about timing.
    pub(super) fn new(name: &str, frames: Vec<String>) -> Self {
        Self {
            name: name.to_owned(),
            frames,
            durations: Vec::new(),
            fps: None,
            looping: None,
            direction: Direction::Forward,
            plays: 0,
            starts_in_own_file: false,
            is_tag: false,
        }
    }

    /// Why the animation cannot be played, if it cannot, as words that follow its name in a message.
    pub(super) fn unplayable_reason(&self) -> Option<&'static str> {
        let is_in_range = |number: &f64| (0.001..=1e9).contains(number);
        if self.frames.is_empty() {
            Some("has no frames")
        } else if self.name.is_empty() || self.name.len() > limits::NAME_BYTES {
            Some("has no usable name")
        } else if !self.durations.is_empty() && self.durations.len() != self.frames.len() {
            Some("has not one duration for each frame")
        } else if !self.durations.iter().chain(&self.fps).all(is_in_range) {
            Some("has a time that is not positive")
        } else {
            None
        }
    }

    /// Sets the speed if every frame has the default duration, and otherwise the durations. Both are rounded to
    /// thousandths.
    fn set_timing(&mut self, default_duration: f64, durations: &[f64]) {
        if durations.iter().all(|&duration| duration == default_duration) {
            self.fps = Some((1e6 / default_duration).round() / 1e3);
        } else {
            self.durations = durations.iter().map(|duration| (duration * 1e3).round() / 1e3).collect();
        }
    }
}

/// Reads `animations`, which maps names to lists of frames as in PixiJS, with atlasmith's own `animationSettings`.
pub(super) fn read_frame_lists(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let settings_by_name = root.section("animationSettings").by_key();
    for (name, frames) in root.section("animations").entries() {
        let mut animation = StatedAnimation::new(name, frames.items().iter().filter_map(Node::as_name).collect());
        if let Some(settings) = settings_by_name.get(&**name) {
            animation.durations = settings.list("durations").iter().filter_map(Node::as_number).collect();
            if animation.durations.is_empty() {
                animation.fps = settings.lenient_number("fps");
            }
            if settings.has("loop") {
                animation.looping = Some(settings.flag("loop"));
            }
        }
        findings.add_animation(animation)?;
    }
    Ok(())
}

/// Reads Phaser's `anims`.
pub(super) fn read_phaser(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    for stated in root.list("anims") {
        let frames = stated.list("frames");
        let names = frames.iter().filter_map(|frame| frame.get("frame")?.as_name()).collect();
        let mut animation = StatedAnimation::new(stated.text("key").unwrap_or_default(), names);

        let default_duration = 1000.0 / stated.lenient_number("frameRate").unwrap_or(PHASER_DEFAULT_FPS);
        let own_duration = |frame: &Node| frame.lenient_number("duration").filter(|&duration| duration > 0.0);
        let durations: Vec<f64> = frames.iter().map(|frame| own_duration(frame).unwrap_or(default_duration)).collect();
        animation.set_timing(default_duration, &durations);

        // `repeat` counts the plays after the first, and is -1 for ever. Each way of a yoyo counts as a play here.
        let repeats = stated.lenient_number("repeat").unwrap_or(0.0);
        let mut plays = repeats + 1.0;
        if stated.flag("yoyo") {
            animation.direction = Direction::Pingpong;
            plays *= 2.0;
        }
        animation.plays = plays as u32;
        animation.looping = Some(repeats < 0.0);
        findings.add_animation(animation)?;
    }
    Ok(())
}

/// Reads the `animations` of Cocos2d's `AnimationCache`. Its format 1 lists names with one `delay`, and its format 2
/// has a map for each frame.
pub(super) fn read_cocos(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    for (name, stated) in root.section("animations").entries() {
        let frames = stated.list("frames");
        let names = frames.iter().filter_map(|frame| frame.get("spriteframe").unwrap_or(frame).as_name());
        let mut animation = StatedAnimation::new(name, names.collect());
        if let Some(seconds) = stated.get("delayPerUnit").or(stated.get("delay")).and_then(Node::as_number) {
            let unit = round_for_printing(seconds * 1000.0);
            let durations: Vec<f64> =
                frames.iter().map(|frame| unit * frame.lenient_number("delayUnits").unwrap_or(1.0)).collect();
            animation.set_timing(unit, &durations);
        }
        findings.add_animation(animation)?;
    }
    Ok(())
}
