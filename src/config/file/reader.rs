//! Walks the tables of a config file. An atlas inherits from the top level, and a subfolder from its atlas.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::Config;
use super::entries::{read_clip_key, read_rule_key, rule_keys};
use crate::config::options::OptionSpec;
use crate::config::place::Place;
use crate::config::toml_values::{TomlValue, table, words, words_or_pairs, wrong_type};
use crate::config::{Clip, OptionValue, Options, Rule, Settings, SpriteSettings, Subfolder, check_name};
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::support::names;
use crate::support::wording::suggestion;

/// The keys that a table has besides those of the options.
const OTHER_KEYS: [&str; 6] = ["input", "image", "rule", "animation", "folder", "atlas"];
/// The keys whose values are paths, in which `\` is taken for `/` on every system.
const PATH_KEYS: [&str; 5] = ["input", "image", "output", "preview", "script"];
/// The options whose value may be written as a table, such as `map = { normal = "_n" }`.
const TABLE_VALUED_KEYS: [&str; 3] = ["slice", "map", "nine-slice"];

/// The kind of table that a key stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// Before the first heading.
    Top,
    /// `[atlas.NAME]`.
    Atlas,
    /// `[atlas.NAME.folder.FOLDER]`.
    Subfolder,
}

/// Reads the tables of one config file. It keeps going after a fault, so that one run shows them all.
pub(super) struct ConfigReader<'a> {
    path: &'a Path,
    /// The offset of each line feed in the file.
    line_ends: Vec<usize>,
    specs: Vec<OptionSpec>,
    faults: Vec<Diagnostic>,
}

impl<'a> ConfigReader<'a> {
    /// A reader for the file at `path`, which holds `text`.
    pub fn new(text: &str, path: &'a Path) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { path, line_ends, specs: Options::specs(), faults: Vec::new() }
    }

    /// Reads the whole file, given its top level.
    pub fn read(mut self, root: &DeTable) -> Result<Config> {
        let mut top = Settings::default();
        top.options.output = self.base().join(&top.options.output);
        self.read_keys(root, &mut top, Level::Top);

        let output = top.options.output.clone();
        let atlases = match root.get("atlas") {
            Some(tables) => self.read_atlases(tables, top),
            None if top.inputs.is_empty() => Vec::new(),
            // Without any `[atlas.NAME]`, the top level is the one atlas.
            None => vec![(top.options.name.clone(), top)],
        };
        Error::unless_empty(ErrorKind::Config, self.faults)?;
        Ok(Config { output, atlases })
    }

    /// Reads every `[atlas.NAME]` table, each starting from the settings of the `top` level.
    fn read_atlases(&mut self, tables: &TomlValue, mut top: Settings) -> Vec<(String, Settings)> {
        let expected = "a table such as [atlas.sprites]";
        let Some(tables) = self.ok_or_report(tables.span(), "atlas", section(tables, expected)) else {
            return Vec::new();
        };
        for clip in &mut top.clips {
            clip.is_shared = tables.len() > 1;
        }
        let mut atlases = Vec::new();
        for (name, keys) in tables {
            let span = name.span();
            let name = name.get_ref().as_ref();
            let heading = format!("atlas.{name}");
            let Some(keys) = self.ok_or_report(span.clone(), &heading, section(keys, expected)) else { continue };

            let mut settings = top.clone();
            if !keys.contains_key("name") {
                match check_name(name) {
                    Ok(()) => settings.options.name = name.to_owned(),
                    Err(fault) => self.report(span.clone(), &heading, fault),
                }
            }
            let faults_before = self.faults.len();
            self.read_keys(keys, &mut settings, Level::Atlas);
            if keys.contains_key("exclude") {
                settings.own_excludes.clone_from(&settings.options.exclude);
            }
            if let Some(folders) = keys.get("folder") {
                settings.subfolders = self.read_subfolders(folders, &settings);
            }
            // A fault in the table may be a misspelt `input`, which needs no second message.
            if settings.inputs.is_empty() && self.faults.len() == faults_before {
                self.report(span, &heading, diagnostic!(InvalidConfig, "expected a key such as input = [\"art\"]"));
            }
            atlases.push((name.to_owned(), settings));
        }
        atlases
    }

    /// Reads every `[atlas.NAME.folder.FOLDER]` table of one atlas, each starting from the `inherited` settings.
    fn read_subfolders(&mut self, tables: &TomlValue, inherited: &Settings) -> Vec<Subfolder> {
        let expected = "a table such as [atlas.sprites.folder.ui]";
        let Some(tables) = self.ok_or_report(tables.span(), "folder", section(tables, expected)) else {
            return Vec::new();
        };
        let mut subfolders = Vec::new();
        for (folder, keys) in tables {
            let Some(keys) = self.ok_or_report(folder.span(), folder.get_ref(), section(keys, expected)) else {
                continue;
            };
            let mut settings = inherited.clone();
            settings.options.per_folder = false;
            for clip in &mut settings.clips {
                clip.is_shared = true;
            }
            self.read_keys(keys, &mut settings, Level::Subfolder);
            let folder = names::normalize(folder.get_ref()).into_owned();
            let atlas = if keys.contains_key("name") { settings.options.name.clone() } else { folder.clone() };
            subfolders.push(Subfolder { folder, atlas, settings });
        }
        subfolders
    }

    /// Reads the keys of one table into `settings`, which hold what the table inherits.
    fn read_keys(&mut self, keys: &DeTable, settings: &mut Settings, level: Level) {
        for (key, value) in keys {
            if let Err(fault) = self.read_key(key.get_ref(), value, settings, level) {
                self.report(key.span(), key.get_ref(), fault);
            }
        }
    }

    fn read_key(
        &mut self,
        key: &str,
        value: &TomlValue,
        settings: &mut Settings,
        level: Level,
    ) -> Result<(), Diagnostic> {
        match (key, level) {
            // The tables inside are read after all other keys, since they inherit those.
            ("atlas", Level::Top) | ("folder", Level::Atlas) => {}
            ("folder", _) => {
                return Err(diagnostic!(InvalidConfig, "this belongs to an atlas, as in [atlas.sprites.folder.ui]"));
            }
            ("input" | "image" | "per-folder" | "prefix-folder", Level::Subfolder) => {
                return Err(diagnostic!(
                    InvalidConfig,
                    "this applies to all subfolders; move it to the atlas's own table"
                ));
            }
            ("rule", _) => settings.rules.extend(self.read_rules(value)?),
            ("animation", _) if value.get_ref().is_bool() => {
                return Err(diagnostic!(InvalidConfig, "this belongs in a [[rule]] table"));
            }
            ("animation", _) => {
                let clips = self.read_clips(value)?;
                settings.clips.retain(|inherited| clips.iter().all(|own| own.name != inherited.name));
                settings.clips.extend(clips);
            }
            ("input", _) => settings.inputs = Vec::<PathBuf>::from_words(&flag_words(key, value)?, self.base())?,
            ("image", _) => settings.page = Some(PathBuf::from_words(&flag_words(key, value)?, self.base())?),
            _ => self.read_option(key, value, &mut settings.options)?,
        }
        Ok(())
    }

    /// Sets the option `key`, or fails and leaves the options as they were.
    fn read_option(&self, key: &str, value: &TomlValue, options: &mut Options) -> Result<(), Diagnostic> {
        if !self.specs.iter().any(|spec| spec.key == key) {
            return Err(self.unknown_key(key));
        }
        let words = flag_words(key, value).map_err(|fault| fault.of_option(key))?;
        // A rejected value must not stay, or it would be blamed on every later key too.
        let mut changed = options.clone();
        changed.set(key, &words, self.base())?;
        *options = changed;
        Ok(())
    }

    /// The error for a key that a table does not have. It says that the key is one of a rule, or names a similar one.
    fn unknown_key(&self, key: &str) -> Diagnostic {
        if rule_keys().any(|rule_key| rule_key == key) {
            return diagnostic!(UnknownKey, "unknown key; it belongs in a [[rule]] table");
        }
        if ["check", "deny-warnings", "force", "repack", "threads", "watch"].contains(&key) {
            return diagnostic!(UnknownKey, "unknown key; it is a flag of the run, so pass --{key} instead");
        }
        let known_keys = self.specs.iter().map(|spec| spec.key.as_str()).chain(OTHER_KEYS);
        diagnostic!(UnknownKey, "unknown key{}", suggestion(key, known_keys))
    }

    /// Reads a list of `[[rule]]` tables. Fails if it is no such list, and reports the faults inside the tables itself.
    fn read_rules(&mut self, list: &TomlValue) -> Result<Vec<Rule>, Diagnostic> {
        let expected = "[[rule]] tables, with double brackets";
        let mut rules = Vec::new();
        for item in sections(list, expected)? {
            let keys = section(item, expected)?;
            let mut rule =
                Rule { globs: Vec::new(), settings: SpriteSettings::default(), place: Some(self.place_of(item)) };
            for (key, value) in keys {
                if let Err(fault) = read_rule_key(key.get_ref(), value, &mut rule) {
                    self.report(key.span(), key.get_ref(), fault);
                }
            }
            if !keys.contains_key("match") {
                self.report(
                    item.span(),
                    "rule",
                    diagnostic!(InvalidConfig, "expected a key such as match = \"hero/**\""),
                );
            }
            rules.push(rule);
        }
        Ok(rules)
    }

    /// Reads a list of `[[animation]]` tables, as [`Self::read_rules`] reads rules.
    fn read_clips(&mut self, list: &TomlValue) -> Result<Vec<Clip>, Diagnostic> {
        let expected = "[[animation]] tables, with double brackets";
        let mut clips = Vec::new();
        for item in sections(list, expected)? {
            let mut clip = Clip::new("", Vec::<String>::new());
            clip.place = Some(self.place_of(item));
            let faults_before = self.faults.len();
            for (key, value) in section(item, expected)? {
                if let Err(fault) = read_clip_key(key.get_ref(), value, &mut clip) {
                    self.report(key.span(), key.get_ref(), fault);
                }
            }
            // After a fault the animation is incomplete, so checking it would only add a misleading message.
            if self.faults.len() == faults_before
                && let Err(fault) = clip.check()
            {
                self.report(item.span(), "animation", fault);
            }
            clips.push(clip);
        }
        Ok(clips)
    }

    /// Records a fault of `key`, on the line where `span` starts.
    fn report(&mut self, span: Range<usize>, key: &str, fault: Diagnostic) {
        let line = self.line_of(span.start);
        self.faults.push(fault.prefixed(format_args!("`{key}`: ")).in_file(self.path).at_line(line));
    }

    /// Returns the value of `result`, or else records its fault as [`Self::report`] does.
    fn ok_or_report<T>(&mut self, span: Range<usize>, key: &str, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|fault| self.report(span, key, fault)).ok()
    }

    /// The number of the line that holds the byte at `offset`, counted from 1.
    fn line_of(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    fn place_of(&self, value: &TomlValue) -> Place {
        Place { file: self.path.to_owned(), line: self.line_of(value.span().start) }
    }

    /// The folder of the config file, which its relative paths start from.
    fn base(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// Reads a table that is part of the file's structure, such as that of an atlas. `expected` describes it in the error.
fn section<'a, 'text>(value: &'a TomlValue<'text>, expected: &str) -> Result<&'a DeTable<'text>, Diagnostic> {
    table(value, expected).map_err(|fault| fault.with_code(Code::InvalidConfig))
}

/// Reads the list that headings in double brackets make. `expected` describes it in the error.
fn sections<'a, 'text>(value: &'a TomlValue<'text>, expected: &str) -> Result<&'a [TomlValue<'text>], Diagnostic> {
    match value.get_ref().as_array() {
        Some(items) => Ok(items),
        None => Err(wrong_type(expected, value).with_code(Code::InvalidConfig)),
    }
}

/// Reads the value of `key` as the words that would follow its flag.
fn flag_words(key: &str, value: &TomlValue) -> Result<Vec<OsString>, Diagnostic> {
    let words = if TABLE_VALUED_KEYS.contains(&key) { words_or_pairs(value)? } else { words(value)? };
    // In double quotes, `art\tiles` holds a tab.
    if words.iter().any(|word| word.contains(char::is_control)) {
        return Err(diagnostic!(
            InvalidValue,
            "found a `\\` that TOML reads as an escape; write paths with `/`, or in single quotes"
        ));
    }
    if PATH_KEYS.contains(&key) {
        return Ok(words.iter().map(|path| path.replace('\\', "/").into()).collect());
    }
    Ok(words.into_iter().map(OsString::from).collect())
}
