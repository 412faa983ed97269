//! The tokens that a page's pixels are turned into.

use super::symbols::{Argb, PerSymbol, cached, distance, length, literal};

/// Each square of the page has its own choice of codes. Its side is two to the power of this many pixels.
pub(super) const SQUARE_BITS: u32 = 4;
pub(super) const SQUARE_SIDE: usize = 1 << SQUARE_BITS;

/// A way to give the next pixels.
#[derive(Clone, Copy)]
pub(super) enum Token {
    Literal(Argb),
    /// A pixel that is in the colour cache.
    Cached(Argb),
    /// A repeat of earlier pixels.
    Copy {
        length: u32,
        distance_code: u32,
    },
}

impl Token {
    /// Adds its symbols to the counts.
    #[inline(always)]
    pub fn count(self, counts: &mut PerSymbol<u32>) {
        match self {
            Self::Literal(pixel) => {
                for symbol in literal(pixel) {
                    counts[symbol] += 1;
                }
            }
            Self::Cached(pixel) => counts[cached(pixel)] += 1,
            Self::Copy { length: pixels, distance_code } => {
                counts[length(pixels).number] += 1;
                counts[distance(distance_code).number] += 1;
            }
        }
    }
}

/// The tokens that start in one row of squares. They take little memory, since they leave the pixels in the page.
pub(super) struct Tokens<'p> {
    /// The page, from the first token on.
    pixels: &'p [Argb],
    width: usize,
    first_column: usize,
    /// For each token, [`Self::LITERAL`], [`Self::CACHED`] or the length of its copy.
    kinds: Vec<u16>,
    /// One for each copy.
    distance_codes: Vec<u32>,
}

impl<'p> Tokens<'p> {
    const LITERAL: u16 = 0;
    const CACHED: u16 = u16::MAX;

    /// An empty list, whose first token is for the pixel with the index `start`.
    pub fn new(page: &'p [Argb], width: usize, start: usize) -> Self {
        Self {
            pixels: &page[start..],
            width,
            first_column: start % width,
            kinds: Vec::new(),
            distance_codes: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token) {
        match token {
            Token::Literal(_) => self.kinds.push(Self::LITERAL),
            Token::Cached(_) => self.kinds.push(Self::CACHED),
            Token::Copy { length, distance_code } => {
                self.kinds.push(length as u16);
                self.distance_codes.push(distance_code);
            }
        }
    }

    /// Each token, with the number of the square in which it starts.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (Token, usize)> {
        let mut copies = 0;
        let mut index = 0;
        let mut column = self.first_column;
        self.kinds.iter().map(
            #[inline(always)]
            move |&kind| {
                if column >= self.width {
                    column %= self.width;
                }
                let square = column >> SQUARE_BITS;
                let (token, covered) = match kind {
                    Self::LITERAL => (Token::Literal(self.pixels[index]), 1),
                    Self::CACHED => (Token::Cached(self.pixels[index]), 1),
                    length => {
                        let distance_code = self.distance_codes[copies];
                        copies += 1;
                        (Token::Copy { length: length.into(), distance_code }, length.into())
                    }
                };
                index += covered;
                column += covered;
                (token, square)
            },
        )
    }
}

/// How often each symbol occurs in some lists of tokens.
pub(super) fn counts_of(lists: &[Tokens]) -> PerSymbol<u32> {
    let mut counts = [0; _];
    for (token, _) in lists.iter().flat_map(Tokens::iter) {
        token.count(&mut counts);
    }
    counts
}
