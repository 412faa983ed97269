//! Words to regions. Names gather until they have a rectangle; the next name then ends their entry.

use std::sync::Arc;
use std::{fmt, mem};

use super::words::{Word, Words};
use super::{Area, Data, DataTextureAtlas, Diagnostic, Pivots, Region};
use crate::support::limits;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq)]
enum Instruction {
    Location,
    Pivot,
    Offset,
    Copy,
    Data,
    From,
}

impl Instruction {
    fn of(word: &Word) -> Option<Self> {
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
struct Entry<'a> {
    area: Area,
    pivot: [f64; 2],
    offset: [f64; 2],
    data: Data,
    /// The instructions that set the above, for warnings.
    first: Option<Word<'a>>,
    loc: Option<Word<'a>>,
    piv: Option<Word<'a>>,
    off: Option<Word<'a>>,
}

/// A name that waits for its entry to end.
#[derive(Clone, Copy)]
struct Waiting<'a> {
    name: Word<'a>,
    /// The shift of its `cpy`.
    shift: [f64; 2],
}

struct Parser<'a> {
    words: Words<'a>,
    pivots: Pivots,
    names: Vec<Waiting<'a>>,
    entry: Entry<'a>,
    data_bytes: usize,
    atlas: DataTextureAtlas,
}

pub(super) fn parse(text: &str, pivots: Pivots) -> Result<DataTextureAtlas> {
    let mut parser = Parser {
        words: Words::new(text),
        pivots,
        names: Vec::new(),
        entry: Entry::default(),
        data_bytes: 0,
        atlas: DataTextureAtlas::default(),
    };
    while let Some(word) = parser.next_word() {
        match Instruction::of(&word) {
            Some(instruction) => parser.obey(instruction, word)?,
            None => parser.name(word)?,
        }
    }
    parser.end_entry()?;
    for Waiting { name, .. } in mem::take(&mut parser.names) {
        parser.warn(name, format_args!("{name} is dropped, since no rectangle follows it; add a `loc`"));
    }
    Ok(parser.atlas)
}

/// MLEM holds pivots as 32-bit floats, and takes 0, 0 for none.
fn is_unset(pivot: [f64; 2]) -> bool {
    pivot.map(|value| value as f32) == [0.0; 2]
}

impl<'a> Parser<'a> {
    fn warn(&mut self, at: Word, message: impl fmt::Display) {
        if self.atlas.warnings.len() < limits::MESSAGES {
            self.atlas.warnings.push(at.says(message));
        }
    }

    fn next_word(&mut self) -> Option<Word<'a>> {
        let word = self.words.next()?;
        if word.has_stray_quote() {
            self.warn(word, format_args!("{word} keeps its quote; close it on this line, around some text"));
        }
        Some(word)
    }

    fn name(&mut self, word: Word<'a>) -> Result {
        self.end_entry()?;
        if self.entry.first.is_some()
            && let Some(&Waiting { name: waiting, .. }) = self.names.last()
        {
            let cause = "has no rectangle, so it loses its instructions and joins the next region";
            self.warn(waiting, format_args!("{waiting} {cause}; give it a `loc` other than 0 0 0 0"));
        }
        if !word.is_quoted && (word.text.starts_with('#') || word.text.starts_with("//")) {
            let cause = "and the words after it are names, since the format has no comments";
            self.warn(word, format_args!("{word} {cause}; remove them"));
        }
        self.entry = Entry::default();
        self.add_name(Word { text: word.text.trim(), ..word }, [0.0; 2])
    }

    fn add_name(&mut self, name: Word<'a>, shift: [f64; 2]) -> Result {
        if name.text.len() > limits::NAME_BYTES {
            return Err(name.says(format!("{name} is past the limit of {} bytes; shorten it", limits::NAME_BYTES)));
        }
        if self.atlas.regions.len() + self.names.len() >= limits::SPRITES {
            return Err(name.says(format!("the file is past the limit of {} regions; split it", limits::SPRITES)));
        }
        self.names.push(Waiting { name, shift });
        Ok(())
    }

    fn obey(&mut self, instruction: Instruction, word: Word<'a>) -> Result {
        let overridden = match instruction {
            Instruction::Location => {
                let [x, y, w, h] = self.arguments(word, "x y w h")?.map(|number| whole_number(word, number));
                self.entry.area = Area { x: x?, y: y?, w: w?, h: h? };
                self.entry.loc.replace(word)
            }
            Instruction::Pivot => {
                let [x, y] = self.arguments(word, "x y")?;
                self.entry.pivot = [self.number(word, x)?, self.number(word, y)?];
                self.entry.piv.replace(word)
            }
            Instruction::Offset => {
                let [x, y] = self.arguments(word, "x y")?;
                self.entry.offset = [self.number(word, x)?, self.number(word, y)?];
                self.entry.off.replace(word)
            }
            Instruction::Copy => {
                let [name, x, y] = self.arguments(word, "name x y")?;
                let shift = [self.number(word, x)?, self.number(word, y)?];
                return self.add_name(name, shift);
            }
            Instruction::Data => {
                let [key, value] = self.arguments(word, "key value")?;
                self.add_data(key, value)?;
                None
            }
            Instruction::From => {
                let [name] = self.arguments(word, "name")?;
                let entry = self.entry_like(name)?;
                mem::replace(&mut self.entry, entry).first
            }
        };
        if let Some(earlier) = overridden {
            let line = earlier.line;
            self.warn(word, format_args!("{word} discards the {earlier} of line {line}; remove one, or add a name"));
        }
        self.entry.first.get_or_insert(word);
        Ok(())
    }

    fn arguments<const N: usize>(&mut self, instruction: Word<'a>, expected: &str) -> Result<[Word<'a>; N]> {
        let mut arguments = [instruction; N];
        for argument in &mut arguments {
            let Some(word) = self.next_word() else {
                return Err(instruction.says(format!("{instruction} expects `{expected}`, but the file ends")));
            };
            *argument = word;
        }
        if arguments[0].line > instruction.line && Instruction::of(&arguments[0]).is_some() {
            let name = instruction.text;
            self.warn(instruction, format_args!("{instruction} is an instruction; as a name, write \"{name} \""));
        }
        Ok(arguments)
    }

    fn number(&mut self, instruction: Word, word: Word) -> Result<f64> {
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

    fn add_data(&mut self, key: Word, value: Word) -> Result {
        let bytes = key.text.len() + value.text.len() + limits::MLEM_DATA_ENTRY_BYTES;
        self.entry.data.bytes += bytes;
        self.check_data_limit(key, self.entry.data.bytes)?;
        match Arc::make_mut(&mut self.entry.data.entries).insert(key.text.into(), value.text.into()) {
            Some(_) => Err(key.says(format!("the data key {key} is set already, here or through `frm`; remove one"))),
            None => Ok(()),
        }
    }

    fn check_data_limit(&self, at: Word, more: usize) -> Result {
        if self.data_bytes + more <= limits::MLEM_DATA_BYTES {
            return Ok(());
        }
        let limit = limits::MLEM_DATA_BYTES >> 20;
        Err(at.says(format!("the data of all regions together is past the limit of {limit} MiB; share less of it")))
    }

    fn count_copy(&mut self, at: Word, bytes: usize) -> Result {
        self.check_data_limit(at, bytes)?;
        self.data_bytes += bytes;
        Ok(())
    }

    /// The point that pivots are measured from, relative to the page.
    fn pivot_base(&self, area: Area) -> [f64; 2] {
        match self.pivots {
            Pivots::Absolute => [area.x.into(), area.y.into()],
            Pivots::Relative => [0.0; 2],
        }
    }

    fn entry_like(&mut self, name: Word) -> Result<Entry<'a>> {
        let Some(Region { area, pivot, data, .. }) = self.atlas.get(name.text).cloned() else {
            return Err(name.says(format!("no earlier region is named {name}; define it above this line")));
        };
        self.count_copy(name, data.bytes)?;
        let base = self.pivot_base(area);
        // A pivot that comes out at 0, 0 in 32 bits is lost.
        let is_lost = is_unset(pivot) || [0, 1].map(|axis| pivot[axis] as f32 + base[axis] as f32) == [0.0; 2];
        let pivot = if is_lost { [0.0; 2] } else { [0, 1].map(|axis| pivot[axis] + base[axis]) };
        Ok(Entry { area, pivot, data, ..Entry::default() })
    }

    /// Makes a region of every waiting name, unless there is no rectangle yet.
    fn end_entry(&mut self) -> Result {
        let Entry { area, pivot, loc, piv, .. } = self.entry;
        if area == Area::default() {
            return Ok(());
        }
        if let Some(loc) = loc
            && self.names.is_empty()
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
            && self.pivot_base(area) != [0.0; 2]
        {
            self.warn(piv, "`piv 0 0` means no pivot; for the page's corner, write `piv 0.000000001 0`");
        }
        for Waiting { name, shift } in mem::take(&mut self.names) {
            self.add_region(name, shift)?;
        }
        Ok(())
    }

    fn add_region(&mut self, word: Word, shift: [f64; 2]) -> Result {
        self.count_copy(word, self.entry.data.bytes)?;
        let Entry { area, pivot, offset, ref data, .. } = self.entry;
        let (Some(x), Some(y)) = (moved(area.x, offset[0], shift[0]), moved(area.y, offset[1], shift[1])) else {
            return Err(word.says(format!("{word} is moved out of range; check its `off` and `cpy`")));
        };
        let area = Area { x, y, ..area };
        let base = self.pivot_base(area);
        // Unlike the rectangle, the pivot moves by fractions too.
        let moved_pivot = [0, 1].map(|axis| pivot[axis] + offset[axis] + shift[axis] - base[axis]);
        let pivot = if is_unset(pivot) { [0.0; 2] } else { moved_pivot };
        let name: Arc<str> = word.text.into();
        if self.atlas.by_name.insert(Arc::clone(&name), self.atlas.regions.len()).is_some() {
            let fix = if name.starts_with(['#', '/']) { "the format has no comments" } else { "rename one" };
            return Err(word.says(format!("there is a region named {word} already; {fix}")));
        }
        self.atlas.regions.push(Region { name, area, pivot, data: data.clone() });
        Ok(())
    }
}

/// An edge moves by whole pixels, cut toward zero after a sum in 32 bits.
fn moved(edge: i32, offset: f64, shift: f64) -> Option<i32> {
    let by = (offset as f32 + shift as f32) as i64;
    i32::try_from(by.saturating_add(edge.into())).ok()
}

fn whole_number(instruction: Word, word: Word) -> Result<i32> {
    word.text.trim().parse().map_err(|_| not_a_number(instruction, "a whole number", word))
}

fn not_a_number(instruction: Word, expected: &str, found: Word) -> Diagnostic {
    let name = instruction.text;
    let hint = Instruction::of(&found).map(|_| format!("; if {instruction} is a name, write \"{name} \""));
    found.says(format!("{instruction} expects {expected}, found {found}{}", hint.unwrap_or_default()))
}
