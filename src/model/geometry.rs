//! Sizes and rectangles, with the origin at the top left.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Size {
    pub w: u32,
    pub h: u32,
}

impl Size {
    pub const fn new(w: u32, h: u32) -> Self {
        Self { w, h }
    }

    pub fn area(self) -> u64 {
        u64::from(self.w) * u64::from(self.h)
    }

    /// The size with its width and height exchanged if `is_rotated`, and else as it is.
    pub fn rotated_if(self, is_rotated: bool) -> Self {
        if is_rotated { Self::new(self.h, self.w) } else { self }
    }

    /// The size times `scale`, with each side rounded to a whole number that is at least 1.
    pub fn scaled(self, scale: f64) -> Self {
        let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
        Self::new(side(self.w), side(self.h))
    }

    /// Whether it is neither wider nor taller than `room`.
    pub fn fits(self, room: Self) -> bool {
        self.w <= room.w && self.h <= room.h
    }

    /// The smallest size that every one of `sizes` fits.
    pub fn covering(sizes: impl IntoIterator<Item = Self>) -> Self {
        sizes.into_iter().fold(Self::default(), |all, size| Self::new(all.w.max(size.w), all.h.max(size.h)))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.w, self.h)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rect {
    pub x: u32,
    pub y: u32,
    pub w: u32,
    pub h: u32,
}

impl Rect {
    pub fn new(x: u32, y: u32, size: Size) -> Self {
        Self { x, y, w: size.w, h: size.h }
    }

    pub fn size(self) -> Size {
        Size::new(self.w, self.h)
    }

    /// The x just past the last column.
    pub fn right(self) -> u32 {
        self.x + self.w
    }

    /// The y just past the last row.
    pub fn bottom(self) -> u32 {
        self.y + self.h
    }

    /// Whether the two share a pixel. Rectangles that only touch do not.
    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        self.overlaps(other).then(|| Self { x, y, w: right - x, h: bottom - y })
    }

    /// The smallest rectangle around both.
    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        Self { x, y, w: self.right().max(other.right()) - x, h: self.bottom().max(other.bottom()) - y }
    }

    /// The same rectangle, with its position counted from the corner of `frame`, which must contain it.
    pub fn relative_to(self, frame: Self) -> Self {
        Self { x: self.x - frame.x, y: self.y - frame.y, ..self }
    }

    /// Takes a rectangle whose position is counted from the corner of `frame`, and counts it from where the frame's is
    /// counted. It is the reverse of [`Self::relative_to`].
    pub fn offset_by(self, frame: Self) -> Self {
        Self { x: self.x + frame.x, y: self.y + frame.y, ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && other.right() <= self.right() && other.bottom() <= self.bottom()
    }
}

/// One value per side, clockwise: left, top, right, bottom.
pub(crate) type Sides<T> = [T; 4];
