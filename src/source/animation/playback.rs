//! Spells out an animation's direction and its number of plays as a plain list of frames, which every engine can play.

use crate::model::Direction;
use crate::support::limits;

/// In which direction and how often an animation plays.
#[derive(Clone, Copy)]
pub(crate) struct Playback {
    direction: Direction,
    /// How often the frames play, or 0 for ever. Each way of a ping-pong counts as one play, as in Aseprite.
    plays: usize,
}

impl Playback {
    /// Combines what a file says with a rule's `looping`, which wins. More plays than the limit count as for ever.
    pub fn new(direction: Direction, plays: u32, looping: Option<bool>) -> Self {
        let plays = match (looping, plays) {
            (Some(true), _) => 0,
            (_, 1..=limits::PLAYS) => plays as usize,
            (Some(false), _) if is_pingpong(direction) => 2,
            (Some(false), _) => 1,
            (None, _) => 0,
        };
        Self { direction, plays }
    }

    /// Whether the animation plays for ever.
    pub fn loops(self) -> bool {
        self.plays == 0
    }

    /// The playback that starts at the other end.
    pub fn reversed(self) -> Self {
        let direction = match self.direction {
            Direction::Forward => Direction::Reverse,
            Direction::Reverse => Direction::Forward,
            Direction::Pingpong => Direction::PingpongReverse,
            Direction::PingpongReverse => Direction::Pingpong,
        };
        Self { direction, ..self }
    }

    /// Lists the frames in the order in which they show, through all plays or through one round of a loop. Where a
    /// ping-pong turns, the frame at the turn shows once.
    pub fn expand<T: Copy>(self, frames: &[T]) -> Vec<T> {
        self.expand_with_directions(frames).into_iter().map(|(frame, _)| frame).collect()
    }

    /// Does what [`Self::expand`] does, and tells of each frame whether it is reached on a way backwards.
    pub fn expand_with_directions<T: Copy>(self, frames: &[T]) -> Vec<(T, bool)> {
        let mut one_way: Vec<(T, bool)> = frames.iter().map(|&frame| (frame, false)).collect();
        if matches!(self.direction, Direction::Reverse | Direction::PingpongReverse) {
            turn_around(&mut one_way);
        }
        if !is_pingpong(self.direction) || one_way.len() == 1 {
            return one_way.repeat(self.plays.max(1));
        }
        let ways = if self.loops() { 2 } else { self.plays };
        let mut expanded = one_way.clone();
        for _ in 1..ways {
            turn_around(&mut one_way);
            expanded.extend(&one_way[1..]);
        }
        if self.loops() {
            // The next round starts with this frame.
            expanded.pop();
        }
        expanded
    }
}

/// Reverses one way through the frames, and with it each frame's mark of whether the way leads backwards.
fn turn_around<T>(way: &mut [(T, bool)]) {
    way.reverse();
    for (_, is_backwards) in way {
        *is_backwards = !*is_backwards;
    }
}

fn is_pingpong(direction: Direction) -> bool {
    matches!(direction, Direction::Pingpong | Direction::PingpongReverse)
}
