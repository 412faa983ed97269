//! What follows for a sprite and for its page where a rule makes an exception to the options of the atlas.

use super::options::least_common_multiple;
use super::{Options, SpriteSettings};
use crate::model::{Codec, ImageFormat, OriginalFile, PageKind, Pivot, PixelFormat, Size, Wrap};

impl SpriteSettings {
    /// What the sprite's sides are multiplied by, on top of the scale of its atlas.
    pub fn own_scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }

    pub fn has_own_page(&self) -> bool {
        self.own_page == Some(true)
    }

    /// Whether the sprite is meant to be drawn side by side with itself.
    pub fn is_tiled(&self) -> bool {
        self.wrap.is_some_and(|wrap| wrap != Wrap::None)
    }

    /// Whether a game needs all of the sprite's canvas in one rectangle, so that it is neither trimmed nor cut.
    pub fn stays_whole(&self) -> bool {
        self.nine_slice.is_some() || self.has_own_page() || self.is_tiled()
    }
}

impl Options {
    /// Whether a sprite loses its transparent borders.
    pub fn trims(&self, sprite: &SpriteSettings) -> bool {
        !sprite.stays_whole() && sprite.trim.unwrap_or(self.trim)
    }

    /// Whether a sprite may be stored turned by a quarter. Engines draw a nine-slice wrongly if it is.
    pub fn may_rotate(&self, sprite: &SpriteSettings) -> bool {
        let pivot = sprite.pivot.or(self.pivot).unwrap_or(Pivot::None);
        let is_named = matches!(pivot, Pivot::None | Pivot::Fraction(0.0 | 0.5 | 1.0, 0.0 | 0.5 | 1.0));
        sprite.rotate.unwrap_or(self.rotate)
            && sprite.nine_slice.is_none()
            && !sprite.has_own_page()
            && (is_named || !self.derived.rotates_only_named_pivots)
    }

    /// Whether every file of an ordinary page holds exactly the pixels of its sprites.
    pub fn is_exact(&self) -> bool {
        let is_lossless = |&format: &ImageFormat| match format {
            ImageFormat::PNG => true,
            ImageFormat::WEBP => self.quality.0.is_none(),
            _ => format.codec() == Some(Codec::Rgba8),
        };
        self.pixel_format == PixelFormat::Rgba8888 && self.image_format.iter().all(is_lossless)
    }

    /// The kind of page that a sprite goes on.
    pub fn page_kind(&self, sprite: &SpriteSettings) -> PageKind {
        PageKind { is_own: sprite.has_own_page(), is_exact: sprite.lossless == Some(true) && !self.is_exact() }
    }

    /// The pixel format of this kind of page.
    pub fn pixel_format_of(&self, kind: PageKind) -> PixelFormat {
        if kind.is_exact { PixelFormat::Rgba8888 } else { self.pixel_format }
    }

    /// The type of file that this kind of page has in place of each image format of the atlas. Types may repeat.
    pub fn image_formats_of(&self, kind: PageKind) -> impl Iterator<Item = ImageFormat> {
        let for_page = move |&format: &ImageFormat| {
            if kind.is_exact && format != ImageFormat::WEBP { ImageFormat::PNG } else { format }
        };
        self.image_format.iter().map(for_page)
    }

    /// The size of the page that a sprite of this size has to itself. Only engines, codecs, `pot` and `square` add to it.
    pub fn own_page_size(&self, sprite: Size, kind: PageKind) -> Size {
        let has_codec = self.image_formats_of(kind).any(|format| format.codec().is_some());
        let of_codecs = if has_codec { self.gpu_unit() } else { 1 };
        let multiple = least_common_multiple(of_codecs, if self.derived.sides_of_whole_blocks { 4 } else { 1 });
        let [w, h] = [sprite.w, sprite.h].map(|side| {
            let side = side.next_multiple_of(multiple);
            if self.pot { side.next_power_of_two() } else { side }
        });
        if self.square { Size::new(w.max(h), w.max(h)) } else { Size::new(w, h) }
    }

    /// Whether a file of art that is a whole page takes the place of that page's file in this format.
    pub fn copies(&self, original: &OriginalFile, format: ImageFormat, kind: PageKind) -> bool {
        if original.format == ImageFormat::JPG {
            let is_misread = original.is_grey && self.derived.lacks_grey_jpeg;
            return format.codec().is_none() && !self.derived.lacks_jpeg && !is_misread;
        }
        format == original.format && matches!(self.pixel_format_of(kind), PixelFormat::Rgba8888 | PixelFormat::Rgb888)
    }
}
