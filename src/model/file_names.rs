//! The pattern of the option `file-name`: the stems that it gives, and whether it could have given a certain one.

use std::fmt::Write;

use super::{Diagnostic, PageId, diagnostic};

const SEPARATORS: [char; 3] = ['-', '_', '.'];
const HASH_DIGITS: usize = 8;
/// The most bytes in a pattern, and in the text that one segment of it is matched with.
const LONGEST_PATTERN: usize = 48;

/// A parsed `file-name` pattern, as the segments that follow the atlas's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileNames(Vec<Segment>);

/// One stretch of a pattern: fixed text, or a placeholder.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    Text(String),
    /// The page as it is marked without a pattern: `-2`, and nothing for the first page.
    PageMark,
    /// The scale as it is marked without a pattern: `@0.5x`, and nothing for scale 1.
    ScaleMark,
    /// The scale as a bare number.
    Scale,
    /// The page's number after this separator. A file that has no page leaves out both.
    Page(String),
    /// The hash of the content after this separator. A name without a hash leaves out both.
    Hash(String),
}

impl Default for FileNames {
    fn default() -> Self {
        Self(vec![Segment::PageMark, Segment::ScaleMark])
    }
}

impl FileNames {
    /// Reads a pattern such as `{name}-{page}.{hash}`.
    pub fn parse(pattern: &str) -> Result<Self, Diagnostic> {
        let expected = "expected {name}, and then {page}, {scale} or {hash} between letters, digits and -_.@";
        let mut segments =
            segments_of(pattern).ok_or_else(|| diagnostic!(InvalidValue, "{expected}, found `{pattern}`"))?;
        // Pages and scales must differ in their names, whatever the pattern says.
        if !pattern.contains("{scale}") {
            segments.insert(0, Segment::ScaleMark);
        }
        if !pattern.contains("{page}") {
            segments.insert(0, Segment::PageMark);
        }
        Ok(Self(segments))
    }

    pub fn has_hash(&self) -> bool {
        self.0.iter().any(|segment| matches!(segment, Segment::Hash(_)))
    }

    /// The stem of a file that keeps its name under any pattern.
    pub fn plain_stem(atlas: &str, scale: f64) -> String {
        Self::default().stem(atlas, None, scale, None)
    }

    /// The name of a file without its extension. A file that covers all pages has no `page`, and a plain name no
    /// `hash`.
    pub fn stem(&self, atlas: &str, page: Option<PageId>, scale: f64, hash: Option<u32>) -> String {
        let mut stem = atlas.to_owned();
        for segment in &self.0 {
            let _ = match (segment, page, hash) {
                (Segment::Text(text), ..) => stem.write_str(text),
                (Segment::PageMark, Some(PageId(page @ 1..)), _) => write!(stem, "-{}", page + 1),
                (Segment::ScaleMark, ..) if scale != 1.0 => write!(stem, "@{scale}x"),
                (Segment::Scale, ..) => write!(stem, "{scale}"),
                (Segment::Page(separator), Some(PageId(page)), _) => write!(stem, "{separator}{}", page + 1),
                (Segment::Hash(separator), _, Some(hash)) => write!(stem, "{separator}{hash:0HASH_DIGITS$x}"),
                _ => Ok(()),
            };
        }
        stem
    }

    /// The same pattern with the scale as `@1x` or `@0.5x`, however this one spells it.
    pub fn with_every_scale_marked(&self) -> Self {
        let mut segments = self.0.clone();
        let Some(index) = segments.iter().position(|segment| matches!(segment, Segment::Scale | Segment::ScaleMark))
        else {
            return Self(segments);
        };
        if segments[index] == Segment::Scale {
            if let Segment::Text(before) = &mut segments[index - 1] {
                before.truncate(before.trim_end_matches(SEPARATORS).trim_end_matches('@').len());
            }
            if let Some(Segment::Text(after)) = segments.get_mut(index + 1) {
                *after = after.strip_prefix('x').unwrap_or(after).to_owned();
            }
        }
        segments.splice(index..=index, [Segment::Text("@".into()), Segment::Scale, Segment::Text("x".into())]);
        Self(segments)
    }

    /// Whether `rest` could follow the atlas's name in a stem that this pattern gives.
    pub fn could_give(&self, rest: &str) -> bool {
        segments_could_give(&self.0, rest) || segments_could_give(&self.with_every_scale_marked().0, rest)
    }
}

/// Splits a pattern into its segments, unless it is malformed. A `Text`, which may be empty, precedes each placeholder.
fn segments_of(pattern: &str) -> Option<Vec<Segment>> {
    let is_repeated = |placeholder: &str| pattern.matches(placeholder).count() > 1;
    if pattern.len() > LONGEST_PATTERN || ["{page}", "{scale}", "{hash}"].into_iter().any(is_repeated) {
        return None;
    }
    let mut segments = Vec::new();
    let mut rest = pattern.strip_prefix("{name}")?;
    while let Some((text, after_brace)) = rest.split_once('{') {
        let (word, after_placeholder) = after_brace.split_once('}')?;
        let before_separator = text.strip_suffix(SEPARATORS).unwrap_or(text);
        let separator = text[before_separator.len()..].to_owned();
        let (before, placeholder) = match word {
            "page" if text.is_empty() => (text, Segment::PageMark),
            "page" => (before_separator, Segment::Page(separator)),
            "scale" if text.is_empty() => (text, Segment::ScaleMark),
            "scale" => (text, Segment::Scale),
            "hash" => (before_separator, Segment::Hash(separator)),
            _ => return None,
        };
        segments.push(text_segment(before)?);
        segments.push(placeholder);
        rest = after_placeholder;
    }
    if !rest.is_empty() {
        segments.push(text_segment(rest)?);
    }
    Some(segments)
}

/// The segment for fixed text, unless that has a character that a pattern may not.
fn text_segment(text: &str) -> Option<Segment> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '@' || SEPARATORS.contains(&c);
    text.chars().all(is_allowed).then(|| Segment::Text(text.to_owned()))
}

/// Whether `text` can be divided so that each of the segments could give its share.
fn segments_could_give(segments: &[Segment], text: &str) -> bool {
    let [segment, others @ ..] = segments else { return text.is_empty() };
    let mut ends = (0..=text.len().min(LONGEST_PATTERN)).filter(|&end| text.is_char_boundary(end));
    ends.any(|end| segment.could_give(&text[..end]) && segments_could_give(others, &text[end..]))
}

impl Segment {
    /// Whether this segment gives exactly `text` for some page, scale or hash.
    fn could_give(&self, text: &str) -> bool {
        // Beyond three digits, a number is more likely part of a name.
        let is_page =
            |text: &str| text.parse::<u16>().is_ok_and(|page| (1..1000).contains(&page) && page.to_string() == text);
        let is_scale = |text: &str| text.parse::<f64>().is_ok_and(|scale| scale.to_string() == text);
        let is_hash = |text: &str| text.len() == HASH_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        match self {
            Self::Text(own) => own == text,
            Self::PageMark => text.is_empty() || text.strip_prefix('-').is_some_and(is_page),
            Self::ScaleMark => {
                text.is_empty() || text.strip_prefix('@').and_then(|text| text.strip_suffix('x')).is_some_and(is_scale)
            }
            Self::Scale => is_scale(text),
            Self::Page(separator) => text.is_empty() || text.strip_prefix(separator).is_some_and(is_page),
            Self::Hash(separator) => text.strip_prefix(separator).is_some_and(is_hash),
        }
    }
}
