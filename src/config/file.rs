//! `atlasmith.toml`: text to one [`Packer`] for each atlas table.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Rule;
use super::options::{Options, Spec, check_name};
use crate::api::packer::Packer;
use crate::model::{Error, ErrorKind, NineSlice, Pivot, Result, Word};
use crate::support::wording::suggestion;
use crate::support::{files, limits};

type Value<'a> = Spanned<DeValue<'a>>;

const RULE_KEYS: [&str; 8] = ["match", "pivot", "trim", "extrude", "nine-slice", "data", "fps", "loop"];
const PATH_KEYS: [&str; 3] = ["input", "output", "script"];

#[derive(Clone, Debug)]
pub(crate) struct Config {
    /// The output folder of the atlases that name none.
    pub output: PathBuf,
    /// Each table's name and settings, in the file's order.
    pub atlases: Vec<(String, Packer)>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let text = files::read_text(path, limits::TEXT_FILE_BYTES);
        Self::parse(&text.map_err(|cause| Error::at(ErrorKind::Config, path, cause))?, path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut reader = Reader { path, line_ends, specs: Options::specs(), faults: Vec::new() };
        let root = DeTable::parse(text).map_err(|cause| {
            let span = cause.span().unwrap_or_default();
            let line = text.lines().nth(reader.line(&span) - 1).unwrap_or_default();
            let hint = if line.contains('\\') { "; write paths with `/`, or in single quotes" } else { "" };
            Error::new(ErrorKind::Config, format!("{}{}{hint}", reader.place(&span), cause.message()))
        })?;
        let config = reader.root(root.get_ref());
        Error::unless_empty(ErrorKind::Config, reader.faults)?;
        if config.atlases.is_empty() {
            let cause = "there is no atlas; add a table such as [atlas.sprites] with input = [\"art\"]";
            return Err(Error::at(ErrorKind::Config, path, cause));
        }
        Ok(config)
    }
}

/// Reads tables and keeps going after a fault, so that one run shows them all.
struct Reader<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
    specs: Vec<Spec>,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn line(&self, span: &Range<usize>) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }

    fn place(&self, span: &Range<usize>) -> String {
        format!("{}:{}: ", self.path.display(), self.line(span))
    }

    fn note<T>(&mut self, span: &Range<usize>, key: &str, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.faults.push(format!("{}`{key}`: {cause}", self.place(span)))).ok()
    }

    fn base(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn root(&mut self, root: &DeTable) -> Config {
        let mut shared = Packer::default();
        shared.options.output = self.base().join(&shared.options.output);
        self.settings(root, &mut shared, true);
        let mut config = Config { output: shared.options.output.clone(), atlases: Vec::new() };
        let Some(tables) = root.get("atlas") else {
            config.atlases.extend((!shared.inputs.is_empty()).then(|| (shared.options.name.clone(), shared)));
            return config;
        };
        let expected = "a table such as [atlas.sprites]";
        for (name, settings) in self.note(&tables.span(), "atlas", table(tables, expected)).into_iter().flatten() {
            let (span, name) = (name.span(), name.get_ref().as_ref());
            let key = format!("atlas.{name}");
            let Some(settings) = self.note(&span, &key, table(settings, expected)) else { continue };
            let mut packer = shared.clone();
            if !settings.contains_key("name") && self.note(&span, &key, check_name(name)).is_some() {
                packer.options.name = name.to_owned();
            }
            let faults_before = self.faults.len();
            self.settings(settings, &mut packer, false);
            if packer.inputs.is_empty() && self.faults.len() == faults_before {
                self.note::<()>(&span, &key, Err("expected a key such as input = [\"art\"]".into()));
            }
            config.atlases.push((name.to_owned(), packer));
        }
        config
    }

    fn settings(&mut self, settings: &DeTable, packer: &mut Packer, top_level: bool) {
        for (key, value) in settings {
            let (span, key) = (key.span(), key.get_ref().as_ref());
            let result = match key {
                "atlas" if top_level => Ok(()),
                "rule" => self.rules(value).map(|rules| packer.rules.extend(rules)),
                _ => self.setting(key, value, packer),
            };
            self.note(&span, key, result);
        }
    }

    fn setting(&self, key: &str, value: &Value, packer: &mut Packer) -> Result<(), String> {
        let keys = || self.specs.iter().map(|spec| spec.key.as_str()).chain(["input", "rule", "atlas"]);
        if key == "atlas" || !keys().any(|known| known == key) {
            let belongs_in_rule = RULE_KEYS.contains(&key).then(|| "; it belongs in a [[rule]] table".to_owned());
            return Err(format!("unknown key{}", belongs_in_rule.unwrap_or_else(|| suggestion(key, keys()))));
        }
        let portable = |word: String| if PATH_KEYS.contains(&key) { word.replace('\\', "/") } else { word };
        let words = words(value)?;
        // In double quotes, `art\tiles` holds a tab.
        if words.iter().any(|word| word.contains(char::is_control)) {
            return Err("found a `\\` that TOML reads as an escape; write paths with `/`, or in single quotes".into());
        }
        let words: Vec<OsString> = words.into_iter().map(|word| portable(word).into()).collect();
        if key == "input" {
            packer.inputs = words.iter().map(|path| self.base().join(path)).collect();
            return Ok(());
        }
        // A rejected value must not stay, or it would be blamed on every later key too.
        let mut options = packer.options.clone();
        options.set(key, &words, self.base())?;
        packer.options = options;
        Ok(())
    }

    fn rules(&mut self, value: &Value) -> Result<Vec<Rule>, String> {
        let expected = "[[rule]] tables, with double brackets";
        let list = value.get_ref().as_array().ok_or_else(|| mismatch(expected, value))?;
        let mut rules = Vec::new();
        for item in list {
            let settings = table(item, expected)?;
            let mut rule = Rule { globs: Vec::new(), place: self.place(&item.span()), ..Rule::new("") };
            for (key, value) in settings {
                let mut changed = rule.clone();
                let result = rule_setting(key.get_ref(), value, &mut changed).and_then(|()| changed.compile());
                if self.note(&key.span(), key.get_ref(), result).is_some() {
                    rule = changed;
                }
            }
            if !settings.contains_key("match") {
                self.note::<()>(&item.span(), "rule", Err("expected a key such as match = \"hero/**\"".into()));
            }
            rules.push(rule);
        }
        Ok(rules)
    }
}

fn rule_setting(key: &str, value: &Value, rule: &mut Rule) -> Result<(), String> {
    let settings = &mut rule.settings;
    match key {
        "match" => rule.globs = words(value)?,
        "pivot" => settings.pivot = Some(parsed::<Pivot>(value)?),
        "trim" => settings.trim = Some(parsed(value)?),
        "extrude" => settings.extrude = Some(parsed(value)?),
        "fps" => settings.fps = Some(parsed(value)?),
        "loop" => settings.looping = Some(parsed(value)?),
        "nine-slice" => settings.nine_slice = Some(nine_slice(value)?),
        "data" => {
            for (key, value) in table(value, "a table such as { team = \"blue\" }")? {
                settings.data.insert(key.get_ref().to_string(), word(value)?);
            }
        }
        _ if key == "input" || Options::specs().iter().any(|spec| spec.key == key) => {
            return Err("this is an option of the whole atlas; move it above the atlas's first rule".into());
        }
        _ => return Err(format!("unknown key; a rule takes {}{}", RULE_KEYS.join(", "), suggestion(key, RULE_KEYS))),
    }
    Ok(())
}

fn nine_slice(value: &Value) -> Result<NineSlice, String> {
    let expected = "expected one border for all sides, [left, top, right, bottom], or a table of these four";
    let borders: Vec<u32> = match value.get_ref().as_table() {
        Some(sides) if sides.len() == 4 => {
            let side = |name| parsed(sides.get(name).ok_or(expected)?);
            ["left", "top", "right", "bottom"].into_iter().map(side).collect::<Result<_, _>>()?
        }
        Some(_) => Vec::new(),
        None => words(value)?.iter().map(|word| u32::from_word(word)).collect::<Result<_, _>>()?,
    };
    match borders[..] {
        [all] => Ok(NineSlice { left: all, top: all, right: all, bottom: all }),
        [left, top, right, bottom] => Ok(NineSlice { left, top, right, bottom }),
        _ => Err(expected.into()),
    }
}

fn mismatch(expected: &str, value: &Value) -> String {
    format!("expected {expected}, found a value of type {}", value.get_ref().type_str())
}

fn table<'a, 'text>(value: &'a Value<'text>, expected: &str) -> Result<&'a DeTable<'text>, String> {
    value.get_ref().as_table().ok_or_else(|| mismatch(expected, value))
}

fn parsed<T: Word>(value: &Value) -> Result<T, String> {
    T::from_word(&words(value)?.join(","))
}

/// A value as the words that would follow its flag.
fn words(value: &Value) -> Result<Vec<String>, String> {
    match value.get_ref().as_array() {
        Some(items) => items.iter().map(word).collect(),
        None => Ok(vec![word(value)?]),
    }
}

fn word(value: &Value) -> Result<String, String> {
    match value.get_ref() {
        DeValue::String(text) => Ok(text.replace("\r\n", "\n")),
        DeValue::Boolean(on) => Ok(on.to_string()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map(|n| n.to_string())
            .map_err(|cause| cause.to_string()),
        _ => Err(mismatch("text, a number, true or false", value)),
    }
}
