//! Photoshop's blend modes, as far as one formula for each channel gives its result.

use crate::model::Pixel;

/// How a layer's colours mix with those under it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum BlendMode {
    #[default]
    Normal,
    /// The layers of a group blend with what is under the group, as if they were not in one.
    PassThrough,
    Multiply,
    Screen,
    Darken,
    Lighten,
    Overlay,
    HardLight,
    Add,
    LinearBurn,
    Difference,
    Exclusion,
    Subtract,
    /// Any other mode. It cannot be painted over anything.
    Other,
}

impl BlendMode {
    pub fn from_key(key: [u8; 4]) -> Self {
        match &key {
            b"norm" => Self::Normal,
            b"pass" => Self::PassThrough,
            b"mul " => Self::Multiply,
            b"scrn" => Self::Screen,
            b"dark" => Self::Darken,
            b"lite" => Self::Lighten,
            b"over" => Self::Overlay,
            b"hLit" => Self::HardLight,
            b"lddg" => Self::Add,
            b"lbrn" => Self::LinearBurn,
            b"diff" => Self::Difference,
            b"smud" => Self::Exclusion,
            b"fsub" => Self::Subtract,
            _ => Self::Other,
        }
    }

    /// Whether the colours are simply laid over those under them.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Normal | Self::PassThrough)
    }

    /// Whether Fill changes the formula, and so is no mere second opacity.
    pub fn treats_fill_apart(self) -> bool {
        matches!(self, Self::Add | Self::LinearBurn | Self::Difference)
    }

    /// Mixes one channel of a layer with the one under it. Both run from 0 to 1.
    fn mix(self, under: f32, over: f32) -> f32 {
        let hard_light = |base: f32, light: f32| match light {
            ..=0.5 => 2.0 * base * light,
            _ => 1.0 - 2.0 * (1.0 - base) * (1.0 - light),
        };
        match self {
            Self::Normal | Self::PassThrough | Self::Other => over,
            Self::Multiply => under * over,
            Self::Screen => under + over - under * over,
            Self::Darken => under.min(over),
            Self::Lighten => under.max(over),
            Self::Overlay => hard_light(over, under),
            Self::HardLight => hard_light(under, over),
            Self::Add => (under + over).min(1.0),
            Self::LinearBurn => (under + over - 1.0).max(0.0),
            Self::Difference => (under - over).abs(),
            Self::Exclusion => under + over - 2.0 * under * over,
            Self::Subtract => (under - over).max(0.0),
        }
    }

    /// Lays a pixel over another. `opacity` runs from 0 to 1.
    pub fn over(self, under: Pixel, over: Pixel, opacity: f32) -> Pixel {
        let [.., under_alpha] = under.to_ne_bytes();
        let [.., over_alpha] = over.to_ne_bytes();
        if over_alpha == 0 || opacity == 0.0 {
            return under;
        }
        if opacity == 1.0 && (under_alpha == 0 || (over_alpha == 255 && self.is_plain())) {
            return over;
        }
        let under = fractions(under);
        let over = fractions(over);
        let coverage = over[3] * opacity;
        let alpha = coverage + under[3] * (1.0 - coverage);
        let channel = |at: usize| {
            let mixed = over[at] + under[3] * (self.mix(under[at], over[at]) - over[at]);
            under[at] + coverage / alpha * (mixed - under[at])
        };
        from_fractions([channel(0), channel(1), channel(2), alpha])
    }

    /// Lays a pixel of a clipped layer over one of its base, whose alpha stays.
    pub fn clipped_over(self, base: Pixel, over: Pixel, opacity: f32) -> Pixel {
        let base = fractions(base);
        let over = fractions(over);
        let channel = |at: usize| base[at] + over[3] * opacity * (self.mix(base[at], over[at]) - base[at]);
        from_fractions([channel(0), channel(1), channel(2), base[3]])
    }
}

fn fractions(pixel: Pixel) -> [f32; 4] {
    pixel.to_ne_bytes().map(|channel| f32::from(channel) / 255.0)
}

fn from_fractions(channels: [f32; 4]) -> Pixel {
    Pixel::from_ne_bytes(channels.map(|channel| (channel * 255.0 + 0.5) as u8))
}
