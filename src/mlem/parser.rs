//! Parses the words of an MLEM atlas into regions.
//!
//! An entry is one or more names and the instructions after them. Names gather until they have a rectangle. The next
//! name then ends their entry, and each of them becomes a region.

use std::sync::Arc;
use std::{fmt, mem};

use super::words::{Word, Words};
use super::{Area, Data, DataTextureAtlas, Diagnostic, Pivots, Region};
use crate::support::limits;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A keyword of the format. Every other word that is no argument is a name.
#[derive(Clone, Copy, PartialEq)]
enum Instruction {
    /// `loc x y w h` sets the rectangle.
    Location,
    /// `piv x y` sets the pivot.
    Pivot,
    /// `off x y` moves the rectangle and the pivot.
    Offset,
    /// `cpy name x y` adds another name, whose region is shifted.
    Copy,
    /// `dat key value` adds custom data.
    Data,
    /// `frm name` starts over with the values of an earlier region.
    From,
}

impl Instruction {
    fn from_word(word: &Word) -> Option<Self> {
        Some(match word.text {
            "loc" | "location" => Self::Location,
            "piv" | "pivot" => Self::Pivot,
            "off" | "offset" => Self::Offset,
            "cpy" | "copy" => Self::Copy,
            "dat" | "data" => Self::Data,
            "frm" | "from" => Self::From,
            _ => return None,
        })
    }
}

/// What the instructions since the last name have set.
#[derive(Default)]
struct PendingEntry<'a> {
    area: Area,
    pivot: [f64; 2],
    offset: [f64; 2],
    data: Data,
    /// The word of the entry's first instruction. Warnings point at it, and at the three below.
    first_instruction: Option<Word<'a>>,
    /// The word of the latest `loc`.
    loc: Option<Word<'a>>,
    /// The word of the latest `piv`.
    piv: Option<Word<'a>>,
    /// The word of the latest `off`.
    off: Option<Word<'a>>,
}

/// A name that waits for its entry to end.
#[derive(Clone, Copy)]
struct PendingName<'a> {
    name: Word<'a>,
    /// How far its region is shifted, which is 0 unless the name comes from a `cpy`.
    shift: [f64; 2],
}

/// The atlas so far, and the entry that is being read.
struct Parser<'a> {
    words: Words<'a>,
    pivots: Pivots,
    pending_names: Vec<PendingName<'a>>,
    entry: PendingEntry<'a>,
    /// The bytes of all copies of data so far, which `limits::MLEM_DATA_BYTES` limits.
    data_bytes: usize,
    atlas: DataTextureAtlas,
}

/// Parses the text of a whole file, and stops at the first error.
pub(super) fn parse(text: &str, pivots: Pivots) -> Result<DataTextureAtlas> {
    let mut parser = Parser {
        words: Words::new(text),
        pivots,
        pending_names: Vec::new(),
        entry: PendingEntry::default(),
        data_bytes: 0,
        atlas: DataTextureAtlas::default(),
    };
    while let Some(word) = parser.next_word() {
        match Instruction::from_word(&word) {
            Some(instruction) => parser.apply_instruction(instruction, word)?,
            None => parser.read_name(word)?,
        }
    }
    parser.end_entry()?;
    for PendingName { name, .. } in mem::take(&mut parser.pending_names) {
        parser.warn(name, format_args!("{name} is dropped, since no rectangle follows it; add a `loc`"));
    }
    Ok(parser.atlas)
}

/// Whether MLEM takes a pivot for none. It holds pivots as 32-bit floats, and 0, 0 means none.
fn is_unset(pivot: [f64; 2]) -> bool {
    pivot.map(|value| value as f32) == [0.0; 2]
}

impl<'a> Parser<'a> {
    /// Records a warning at a word, unless there are too many already.
    fn warn(&mut self, word: Word, message: impl fmt::Display) {
        if self.atlas.warnings.len() < limits::MESSAGES {
            self.atlas.warnings.push(word.diagnostic(message));
        }
    }

    /// Reads the next word, and warns if it has a stray quote.
    fn next_word(&mut self) -> Option<Word<'a>> {
        let word = self.words.next()?;
        if word.has_stray_quote() {
            self.warn(word, format_args!("{word} keeps its quote; close it on this line, around some text"));
        }
        Some(word)
    }

    /// Handles a word that is a name: ends the entry before it, and starts a new one.
    fn read_name(&mut self, word: Word<'a>) -> Result {
        self.end_entry()?;
        if self.entry.first_instruction.is_some()
            && let Some(&PendingName { name: waiting, .. }) = self.pending_names.last()
        {
            let cause = "has no rectangle, so it loses its instructions and joins the next region";
            self.warn(waiting, format_args!("{waiting} {cause}; give it a `loc` other than 0 0 0 0"));
        }
        if !word.is_quoted && (word.text.starts_with('#') || word.text.starts_with("//")) {
            let cause = "and the words after it are names, since the format has no comments";
            self.warn(word, format_args!("{word} {cause}; remove them"));
        }
        self.entry = PendingEntry::default();
        self.add_name(Word { text: word.text.trim(), ..word }, [0.0; 2])
    }

    /// Adds a name to those that wait for the entry to end. Fails past the limits on names and regions.
    fn add_name(&mut self, name: Word<'a>, shift: [f64; 2]) -> Result {
        if name.text.len() > limits::NAME_BYTES {
            return Err(
                name.diagnostic(format!("{name} is past the limit of {} bytes; shorten it", limits::NAME_BYTES))
            );
        }
        if self.atlas.regions.len() + self.pending_names.len() >= limits::SPRITES {
            return Err(name.diagnostic(format!("the file is past the limit of {} regions; split it", limits::SPRITES)));
        }
        self.pending_names.push(PendingName { name, shift });
        Ok(())
    }

    /// Reads the arguments of the instruction `word`, and applies it to the entry. Warns if that discards an earlier
    /// one.
    fn apply_instruction(&mut self, instruction: Instruction, word: Word<'a>) -> Result {
        let overridden = match instruction {
            Instruction::Location => {
                let [x, y, w, h] = self.read_arguments(word, "x y w h")?.map(|number| parse_whole_number(word, number));
                self.entry.area = Area { x: x?, y: y?, w: w?, h: h? };
                self.entry.loc.replace(word)
            }
            Instruction::Pivot => {
                let [x, y] = self.read_arguments(word, "x y")?;
                self.entry.pivot = [self.parse_number(word, x)?, self.parse_number(word, y)?];
                self.entry.piv.replace(word)
            }
            Instruction::Offset => {
                let [x, y] = self.read_arguments(word, "x y")?;
                self.entry.offset = [self.parse_number(word, x)?, self.parse_number(word, y)?];
                self.entry.off.replace(word)
            }
            Instruction::Copy => {
                let [name, x, y] = self.read_arguments(word, "name x y")?;
                let shift = [self.parse_number(word, x)?, self.parse_number(word, y)?];
                return self.add_name(name, shift);
            }
            Instruction::Data => {
                let [key, value] = self.read_arguments(word, "key value")?;
                self.add_data(key, value)?;
                None
            }
            Instruction::From => {
                let [name] = self.read_arguments(word, "name")?;
                let entry = self.entry_copied_from(name)?;
                mem::replace(&mut self.entry, entry).first_instruction
            }
        };
        if let Some(earlier) = overridden {
            let line = earlier.line;
            self.warn(word, format_args!("{word} discards the {earlier} of line {line}; remove one, or add a name"));
        }
        self.entry.first_instruction.get_or_insert(word);
        Ok(())
    }

    /// Reads the `N` words after an instruction. `expected` names them for the error if the file ends first.
    fn read_arguments<const N: usize>(&mut self, instruction: Word<'a>, expected: &str) -> Result<[Word<'a>; N]> {
        let mut arguments = [instruction; N];
        for argument in &mut arguments {
            let Some(word) = self.next_word() else {
                return Err(instruction.diagnostic(format!("{instruction} expects `{expected}`, but the file ends")));
            };
            *argument = word;
        }
        if arguments[0].line > instruction.line && Instruction::from_word(&arguments[0]).is_some() {
            let name = instruction.text;
            self.warn(instruction, format_args!("{instruction} is an instruction; as a name, write \"{name} \""));
        }
        Ok(arguments)
    }

    /// Parses an argument as .NET parses a float. Fails unless it is finite in 32 bits.
    fn parse_number(&mut self, instruction: Word, word: Word) -> Result<f64> {
        // .NET skips commas between the digits before the point, as separators of thousands.
        let text = word.text.trim();
        let (whole, rest) = text.split_at(text.find(['.', 'e', 'E']).unwrap_or(text.len()));
        let has_separators = whole.contains(',') && !whole.trim_start_matches(['+', '-']).starts_with(',');
        let parsed = if has_separators { (whole.replace(',', "") + rest).parse() } else { text.parse::<f64>() };
        let number = parsed.ok().filter(|&number| (number as f32).is_finite());
        let number = number.ok_or_else(|| not_a_number(instruction, "a number", word))?;
        if has_separators {
            self.warn(word, format_args!("{word} is read as {number}; write fractions with a point, and no commas"));
        }
        Ok(number)
    }

    /// Adds the key and the value of a `dat` to the entry. Fails if the key is already set.
    fn add_data(&mut self, key: Word, value: Word) -> Result {
        let bytes = key.text.len() + value.text.len() + limits::MLEM_DATA_ENTRY_BYTES;
        self.entry.data.counted_bytes += bytes;
        self.check_data_limit(key, self.entry.data.counted_bytes)?;
        let entries = Arc::make_mut(&mut self.entry.data.entries);
        if entries.insert(key.text.into(), value.text.into()).is_some() {
            let message = format!("the data key {key} is set already, here or through `frm`; remove one");
            return Err(key.diagnostic(message));
        }
        Ok(())
    }

    /// Fails at `word` if this many more bytes of data would pass the limit.
    fn check_data_limit(&self, word: Word, more_bytes: usize) -> Result {
        if self.data_bytes + more_bytes <= limits::MLEM_DATA_BYTES {
            return Ok(());
        }
        let limit = limits::MLEM_DATA_BYTES >> 20;
        Err(word
            .diagnostic(format!("the data of all regions together is past the limit of {limit} MiB; share less of it")))
    }

    /// Counts one more copy of some data against the limit, and fails at `word` if that is passed.
    fn count_copy(&mut self, word: Word, bytes: usize) -> Result {
        self.check_data_limit(word, bytes)?;
        self.data_bytes += bytes;
        Ok(())
    }

    /// The point that pivots are measured from, relative to the page.
    fn pivot_origin(&self, area: Area) -> [f64; 2] {
        match self.pivots {
            Pivots::Absolute => [area.x.into(), area.y.into()],
            Pivots::Relative => [0.0; 2],
        }
    }

    /// Makes the entry that `frm` starts, with the rectangle, the pivot and the data of an earlier region.
    fn entry_copied_from(&mut self, name: Word) -> Result<PendingEntry<'a>> {
        let Some(Region { area, pivot, data, .. }) = self.atlas.get(name.text).cloned() else {
            return Err(name.diagnostic(format!("no earlier region is named {name}; define it above this line")));
        };
        self.count_copy(name, data.counted_bytes)?;
        let origin = self.pivot_origin(area);
        // A pivot that comes out at 0, 0 in 32 bits is lost.
        let is_lost = is_unset(pivot) || [0, 1].map(|axis| pivot[axis] as f32 + origin[axis] as f32) == [0.0; 2];
        let pivot = if is_lost { [0.0; 2] } else { [0, 1].map(|axis| pivot[axis] + origin[axis]) };
        Ok(PendingEntry { area, pivot, data, ..PendingEntry::default() })
    }

    /// Makes a region of every waiting name, unless there is no rectangle yet.
    fn end_entry(&mut self) -> Result {
        let PendingEntry { area, pivot, loc, piv, .. } = self.entry;
        if area == Area::default() {
            return Ok(());
        }
        if let Some(loc) = loc
            && self.pending_names.is_empty()
        {
            self.warn(loc, format_args!("{loc} is ignored, since no name comes before it; add one"));
        }
        if let Some(loc) = loc
            && (area.w <= 0 || area.h <= 0)
        {
            self.warn(loc, format_args!("a rectangle of {}x{} holds no pixels; check its size", area.w, area.h));
        }
        if let Some(piv) = piv
            && is_unset(pivot)
            && self.pivot_origin(area) != [0.0; 2]
        {
            self.warn(piv, "`piv 0 0` means no pivot; for the page's corner, write `piv 0.000000001 0`");
        }
        for PendingName { name, shift } in mem::take(&mut self.pending_names) {
            self.add_region(name, shift)?;
        }
        Ok(())
    }

    /// Makes a region of the current entry under the name `word`, moved by `shift` on top of its `off`.
    fn add_region(&mut self, word: Word, shift: [f64; 2]) -> Result {
        self.count_copy(word, self.entry.data.counted_bytes)?;
        let PendingEntry { area, pivot, offset, ref data, .. } = self.entry;
        let x = moved_edge(area.x, offset[0], shift[0]);
        let y = moved_edge(area.y, offset[1], shift[1]);
        let (Some(x), Some(y)) = (x, y) else {
            return Err(word.diagnostic(format!("{word} is moved out of range; check its `off` and `cpy`")));
        };
        let area = Area { x, y, ..area };
        let origin = self.pivot_origin(area);
        // Unlike the rectangle, the pivot moves by fractions too.
        let moved_pivot = [0, 1].map(|axis| pivot[axis] + offset[axis] + shift[axis] - origin[axis]);
        let pivot = if is_unset(pivot) { [0.0; 2] } else { moved_pivot };
        let name: Arc<str> = word.text.into();
        if self.atlas.index_by_name.insert(Arc::clone(&name), self.atlas.regions.len()).is_some() {
            let fix = if name.starts_with(['#', '/']) { "the format has no comments" } else { "rename one" };
            return Err(word.diagnostic(format!("there is a region named {word} already; {fix}")));
        }
        self.atlas.regions.push(Region { name, area, pivot, data: data.clone() });
        Ok(())
    }
}

/// Moves an edge by an `off` and the shift of a `cpy`. Returns `None` if the result is out of range.
///
/// As in MLEM, the two are added as 32-bit floats and then cut toward zero, so an edge moves by whole pixels.
fn moved_edge(edge: i32, offset: f64, shift: f64) -> Option<i32> {
    let distance = (offset as f32 + shift as f32) as i64;
    i32::try_from(distance.saturating_add(edge.into())).ok()
}

fn parse_whole_number(instruction: Word, word: Word) -> Result<i32> {
    word.text.trim().parse().map_err(|_| not_a_number(instruction, "a whole number", word))
}

/// The error for an argument that is no number. If it is a keyword, the instruction was probably meant as a name.
fn not_a_number(instruction: Word, expected: &str, found: Word) -> Diagnostic {
    let mut message = format!("{instruction} expects {expected}, found {found}");
    if Instruction::from_word(&found).is_some() {
        message += &format!("; if {instruction} is a name, write \"{} \"", instruction.text);
    }
    found.diagnostic(message)
}
