//! A direction and a number of plays, spelt out as a list of frames. So every engine gets them right.

use crate::model::Direction;
use crate::support::limits;

#[derive(Clone, Copy)]
pub(super) struct Playback {
    direction: Direction,
    /// 0 is for ever. Each way of a ping-pong counts as one, as in Aseprite.
    plays: usize,
}

impl Playback {
    /// `looping` overrides `plays`.
    pub fn new(direction: Direction, plays: u32, looping: Option<bool>) -> Self {
        let endless = Self { direction, plays: 0 };
        match (looping, plays) {
            (Some(true), _) => endless,
            (_, 1..=limits::PLAYS) => Self { direction, plays: plays as usize },
            (Some(false), _) => Self { direction, plays: if endless.turns() { 2 } else { 1 } },
            (None, _) => endless,
        }
    }

    pub fn loops(self) -> bool {
        self.plays == 0
    }

    fn turns(self) -> bool {
        matches!(self.direction, Direction::Pingpong | Direction::PingpongReverse)
    }

    /// The items in the order in which they show. At a turn, the last shows once.
    pub fn order<T: Copy>(self, items: &[T]) -> Vec<T> {
        let mut way = items.to_vec();
        if matches!(self.direction, Direction::Reverse | Direction::PingpongReverse) {
            way.reverse();
        }
        if !self.turns() || way.len() == 1 {
            return way.repeat(self.plays.max(1));
        }
        let mut order = way.clone();
        for _ in 1..if self.loops() { 2 } else { self.plays } {
            way.reverse();
            order.extend(&way[1..]);
        }
        if self.loops() {
            order.pop();
        }
        order
    }
}
