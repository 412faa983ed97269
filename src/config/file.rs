//! `atlasmith.toml`: text to the [`Settings`] for each atlas table.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::options::{Options, Spec, check_name};
use super::rules::Place;
use super::value::Value as _;
use super::{Globs, Rule, Settings};
use crate::model::{Diagnostic, Error, ErrorKind, NineSlice, Pivot, Result, Word, fault};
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
    pub atlases: Vec<(String, Settings)>,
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
            Error::at(ErrorKind::Config, path, fault!("{}{hint}", cause.message()).at_line(reader.line(&span)))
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
    faults: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn line(&self, span: &Range<usize>) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }

    fn note<T>(&mut self, span: &Range<usize>, key: &str, result: Result<T, Diagnostic>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(fault) => {
                self.faults.push(fault.prefixed(format_args!("`{key}`: ")).in_file(self.path).at_line(self.line(span)));
                None
            }
        }
    }

    fn base(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn root(&mut self, root: &DeTable) -> Config {
        let mut shared = Settings::default();
        shared.options.output = self.base().join(&shared.options.output);
        self.settings(root, &mut shared, true);
        let mut config = Config { output: shared.options.output.clone(), atlases: Vec::new() };
        let Some(tables) = root.get("atlas") else {
            if !shared.inputs.is_empty() {
                config.atlases.push((shared.options.name.clone(), shared));
            }
            return config;
        };
        let expected = "a table such as [atlas.sprites]";
        for (name, keys) in self.note(&tables.span(), "atlas", table(tables, expected)).into_iter().flatten() {
            let (span, name) = (name.span(), name.get_ref().as_ref());
            let key = format!("atlas.{name}");
            let Some(keys) = self.note(&span, &key, table(keys, expected)) else { continue };
            let mut settings = shared.clone();
            if !keys.contains_key("name") && self.note(&span, &key, check_name(name)).is_some() {
                settings.options.name = name.to_owned();
            }
            let faults_before = self.faults.len();
            self.settings(keys, &mut settings, false);
            if settings.inputs.is_empty() && self.faults.len() == faults_before {
                self.note::<()>(&span, &key, Err("expected a key such as input = [\"art\"]".into()));
            }
            config.atlases.push((name.to_owned(), settings));
        }
        config
    }

    fn settings(&mut self, keys: &DeTable, settings: &mut Settings, top_level: bool) {
        for (key, value) in keys {
            let (span, key) = (key.span(), key.get_ref().as_ref());
            let result = match key {
                "atlas" if top_level => Ok(()),
                "rule" => self.rules(value).map(|rules| settings.rules.extend(rules)),
                _ => self.setting(key, value, settings),
            };
            self.note(&span, key, result);
        }
    }

    fn setting(&self, key: &str, value: &Value, settings: &mut Settings) -> Result<(), Diagnostic> {
        let keys = || self.specs.iter().map(|spec| spec.key.as_str()).chain(["input", "rule", "atlas"]);
        if key == "atlas" || !keys().any(|known| known == key) {
            let belongs_in_rule = RULE_KEYS.contains(&key).then(|| "; it belongs in a [[rule]] table".to_owned());
            return Err(fault!("unknown key{}", belongs_in_rule.unwrap_or_else(|| suggestion(key, keys()))));
        }
        let portable = |word: String| if PATH_KEYS.contains(&key) { word.replace('\\', "/") } else { word };
        let words = words(value)?;
        // In double quotes, `art\tiles` holds a tab.
        if words.iter().any(|word| word.contains(char::is_control)) {
            return Err("found a `\\` that TOML reads as an escape; write paths with `/`, or in single quotes".into());
        }
        let words: Vec<OsString> = words.into_iter().map(|word| portable(word).into()).collect();
        if key == "input" {
            settings.inputs = Vec::<PathBuf>::from_words(&words, self.base())?;
            return Ok(());
        }
        // A rejected value must not stay, or it would be blamed on every later key too.
        let mut options = settings.options.clone();
        options.set(key, &words, self.base())?;
        settings.options = options;
        Ok(())
    }

    fn rules(&mut self, value: &Value) -> Result<Vec<Rule>, Diagnostic> {
        let expected = "[[rule]] tables, with double brackets";
        let list = value.get_ref().as_array().ok_or_else(|| mismatch(expected, value))?;
        let mut rules = Vec::new();
        for item in list {
            let keys = table(item, expected)?;
            let place = Place { file: self.path.to_owned(), line: self.line(&item.span()) };
            let mut rule = Rule { globs: Vec::new(), place: Some(place), ..Rule::new("") };
            for (key, value) in keys {
                let before = rule.settings.clone();
                let result = rule_setting(key.get_ref(), value, &mut rule).and_then(|()| rule.settings.check());
                if self.note(&key.span(), key.get_ref(), result).is_none() {
                    rule.settings = before;
                }
            }
            if !keys.contains_key("match") {
                self.note::<()>(&item.span(), "rule", Err("expected a key such as match = \"hero/**\"".into()));
            }
            rules.push(rule);
        }
        Ok(rules)
    }
}

fn rule_setting(key: &str, value: &Value, rule: &mut Rule) -> Result<(), Diagnostic> {
    let settings = &mut rule.settings;
    match key {
        "match" => {
            rule.globs = words(value)?;
            Globs::new(&rule.globs)?;
        }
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
        _ => return Err(fault!("unknown key; a rule takes {}{}", RULE_KEYS.join(", "), suggestion(key, RULE_KEYS))),
    }
    Ok(())
}

fn nine_slice(value: &Value) -> Result<NineSlice, Diagnostic> {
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

fn mismatch(expected: &str, value: &Value) -> Diagnostic {
    fault!("expected {expected}, found a value of type {}", value.get_ref().type_str())
}

fn table<'a, 'text>(value: &'a Value<'text>, expected: &str) -> Result<&'a DeTable<'text>, Diagnostic> {
    value.get_ref().as_table().ok_or_else(|| mismatch(expected, value))
}

fn parsed<T: Word>(value: &Value) -> Result<T, Diagnostic> {
    T::from_word(&words(value)?.join(","))
}

/// A value as the words that would follow its flag.
fn words(value: &Value) -> Result<Vec<String>, Diagnostic> {
    match value.get_ref().as_array() {
        Some(items) => items.iter().map(word).collect(),
        None => Ok(vec![word(value)?]),
    }
}

fn word(value: &Value) -> Result<String, Diagnostic> {
    match value.get_ref() {
        DeValue::String(text) => Ok(text.replace("\r\n", "\n")),
        DeValue::Boolean(on) => Ok(on.to_string()),
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map(|n| n.to_string())
            .map_err(|cause| fault!("{cause}")),
        _ => Err(mismatch("text, a number, true or false", value)),
    }
}
