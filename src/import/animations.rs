//! The animations that a data file lists, in the keys of PixiJS, Phaser, Cocos2d and our own JSON.

use super::findings::Findings;
use super::tree::Node;
use crate::model::{Diagnostic, Direction, tidy};
use crate::support::limits;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StatedAnimation {
    pub name: String,
    /// They may be regions of another file.
    pub frames: Vec<String>,
    /// In ms. There is one for each frame, or none.
    pub durations: Vec<f64>,
    pub fps: Option<f64>,
    pub looping: Option<bool>,
    pub direction: Direction,
    /// 0 is for ever.
    pub plays: u32,
    /// Whether its first frame is a region of the same file.
    pub starts_here: bool,
}

impl StatedAnimation {
    pub(super) fn new(name: &str, frames: Vec<String>) -> Self {
        Self {
            name: name.to_owned(),
            frames,
            durations: Vec::new(),
            fps: None,
            looping: None,
            direction: Direction::Forward,
            plays: 0,
            starts_here: false,
        }
    }

    /// Why it cannot be played.
    pub(super) fn flaw(&self) -> Option<&'static str> {
        let is_time = |time: &f64| (0.001..=1e9).contains(time);
        if self.frames.is_empty() {
            Some("has no frames")
        } else if self.name.is_empty() || self.name.len() > limits::NAME_BYTES {
            Some("has no usable name")
        } else if !self.durations.is_empty() && self.durations.len() != self.frames.len() {
            Some("has not one duration for each frame")
        } else if !self.durations.iter().chain(&self.fps).all(is_time) {
            Some("has a time that is not positive")
        } else {
            None
        }
    }

    /// Frames that are all alike need a speed alone.
    fn timed(self, usual: f64, durations: Vec<f64>) -> Self {
        if durations.iter().all(|&duration| duration == usual) {
            return Self { fps: Some((1e6 / usual).round() / 1e3), ..self };
        }
        Self { durations: durations.into_iter().map(|duration| (duration * 1e3).round() / 1e3).collect(), ..self }
    }
}

/// `animations`, with our own `animationSettings`.
pub(super) fn read_lists(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    let settings = root.section("animationSettings").by_key();
    for (name, frames) in root.section("animations").entries() {
        let mut animation = StatedAnimation::new(name, frames.items().iter().filter_map(Node::as_name).collect());
        if let Some(settings) = settings.get(&**name) {
            animation.durations = settings.list("durations").iter().filter_map(Node::as_number).collect();
            animation.fps = settings.get("fps").and_then(Node::as_number).filter(|_| animation.durations.is_empty());
            animation.looping = settings.has("loop").then(|| settings.flag("loop"));
        }
        findings.add_animation(animation)?;
    }
    Ok(())
}

pub(super) fn read_of_phaser(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    for anim in root.list("anims") {
        let number = |node: &Node, key| node.get(key).and_then(Node::as_number);
        let (frames, usual) = (anim.list("frames"), 1000.0 / number(anim, "frameRate").unwrap_or(24.0));
        let names = frames.iter().filter_map(|frame| frame.get("frame")?.as_name()).collect();
        let durations =
            frames.iter().map(|frame| number(frame, "duration").filter(|&time| time > 0.0).unwrap_or(usual));
        let mut animation = StatedAnimation::new(anim.text("key").unwrap_or_default(), names);
        animation = animation.timed(usual, durations.collect());
        let (repeats, is_yoyo) = (number(anim, "repeat").unwrap_or(0.0), anim.flag("yoyo"));
        animation.direction = if is_yoyo { Direction::Pingpong } else { Direction::Forward };
        animation.plays = ((repeats + 1.0) * if is_yoyo { 2.0 } else { 1.0 }) as u32;
        animation.looping = Some(repeats < 0.0);
        findings.add_animation(animation)?;
    }
    Ok(())
}

/// `AnimationCache`'s format 1 lists names with one `delay`, and format 2 has a map for each frame.
pub(super) fn read_of_cocos(root: &Node, findings: &mut Findings) -> Result<(), Diagnostic> {
    for (name, stated) in root.section("animations").entries() {
        let frames = stated.list("frames");
        let names = frames.iter().filter_map(|frame| frame.get("spriteframe").unwrap_or(frame).as_name());
        let mut animation = StatedAnimation::new(name, names.collect());
        if let Some(seconds) = stated.get("delayPerUnit").or(stated.get("delay")).and_then(Node::as_number) {
            let units = frames.iter().map(|frame| frame.get("delayUnits").and_then(Node::as_number).unwrap_or(1.0));
            let usual = tidy(seconds * 1000.0);
            animation = animation.timed(usual, units.map(|units| usual * units).collect());
        }
        findings.add_animation(animation)?;
    }
    Ok(())
}
