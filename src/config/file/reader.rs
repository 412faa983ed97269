//! Walks the tables of a config file. An atlas inherits from the top level, and a subfolder from its atlas.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeString, DeTable};

use super::Config;
use super::entries::{read_clip_key, read_rule_key, rule_keys};
use crate::config::options::OptionSpec;
use crate::config::place::Place;
use crate::config::toml_values::{TomlValue, table, word, words, words_or_pairs, wrong_type};
use crate::config::{Clip, OptionValue, Options, Rule, Settings, Subfolder, check_name};
use crate::model::{Code, Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::support::names;
use crate::support::wording::suggestion;

/// The keys that a table has besides those of the options.
const OTHER_KEYS: [&str; 9] =
    ["input", "image", "rule", "animation", "folder", "atlas", "target", "inherits", "merge-into"];
/// The keys whose values are paths, in which `\` is taken for `/` on every system.
const PATH_KEYS: [&str; 6] = ["input", "image", "overlay", "output", "preview", "script"];
/// The options whose value may be written as a table, such as `map = { normal = "_n" }`.
pub(super) const TABLE_VALUED_KEYS: [&str; 4] = ["slice", "map", "budget", "nine-slice"];

/// The kind of table that a key stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// Before the first heading.
    Top,
    /// `[target.NAME]`.
    Target,
    /// `[atlas.NAME]`, also inside a target.
    Atlas,
    /// `[atlas.NAME.folder.FOLDER]`, also inside a target.
    Subfolder,
}

/// Reads the tables of one config file. It keeps going after a fault, so that one run shows them all.
pub(super) struct ConfigReader<'a> {
    path: &'a Path,
    text: &'a str,
    /// The offset of each line feed in the file.
    line_ends: Vec<usize>,
    specs: Vec<OptionSpec>,
    faults: Vec<Diagnostic>,
}

impl<'a> ConfigReader<'a> {
    /// A reader for the file at `path`, which holds `text`.
    pub fn new(text: &'a str, path: &'a Path) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { path, text, line_ends, specs: Options::specs(), faults: Vec::new() }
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
        let targets = root.get("target").map(|tables| self.read_targets(tables, &atlases)).unwrap_or_default();
        Error::unless_empty(ErrorKind::Config, self.faults)?;
        Ok(Config { output, atlases, targets })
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
            settings.subfolders = self.read_subfolders(keys, &settings);
            // A fault in the table may be a misspelt `input`, which needs no second message.
            if settings.inputs.is_empty() && self.faults.len() == faults_before {
                self.report(span, &heading, diagnostic!(InvalidConfig, "expected a key such as input = [\"art\"]"));
            }
            atlases.push((name.to_owned(), settings));
        }
        atlases
    }

    /// Reads every `[atlas.NAME.folder.FOLDER]` table among the `keys` of an atlas, each starting from the `inherited`
    /// settings.
    fn read_subfolders(&mut self, keys: &DeTable, inherited: &Settings) -> Vec<Subfolder> {
        let mut subfolders = Vec::new();
        for (folder, keys) in self.subtables(keys, "folder", "a table such as [atlas.sprites.folder.ui]") {
            let mut settings = inherited.clone();
            settings.make_subfolder();
            self.read_keys(keys, &mut settings, Level::Subfolder);
            if let Some(host) = keys.get("merge-into").filter(|_| keys.len() > 1) {
                let fault =
                    diagnostic!(InvalidConfig, "a merged folder takes the settings of the other; move its keys there");
                self.report(host.span(), "merge-into", fault);
            }
            let folder = names::normalize(folder.get_ref()).into_owned();
            let atlas = if keys.contains_key("name") { settings.options.name.clone() } else { folder.clone() };
            subfolders.push(Subfolder { folder, atlas, settings });
        }
        subfolders
    }

    /// The name and the keys of each table under `key`. Anything else there is reported as not being what is `expected`.
    pub(super) fn subtables<'t, 'text>(
        &mut self,
        keys: &'t DeTable<'text>,
        key: &str,
        expected: &str,
    ) -> Vec<(&'t Spanned<DeString<'text>>, &'t DeTable<'text>)> {
        let mut found = Vec::new();
        let Some(tables) = keys.get(key) else { return found };
        for (name, keys) in self.ok_or_report(tables.span(), key, section(tables, expected)).into_iter().flatten() {
            if let Some(keys) = self.ok_or_report(name.span(), name.get_ref(), section(keys, expected)) {
                found.push((name, keys));
            }
        }
        found
    }

    /// Reads the keys of one table into `settings`, which hold what the table inherits.
    pub(super) fn read_keys(&mut self, keys: &DeTable, settings: &mut Settings, level: Level) {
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
            ("atlas" | "target", Level::Top) | ("atlas" | "inherits", Level::Target) | ("folder", Level::Atlas) => {}
            ("target", _) => {
                let fix = "write [target.NAME], and [target.NAME.atlas.ATLAS] for one of its atlases";
                return Err(diagnostic!(InvalidConfig, "targets stand at the top level; {fix}"));
            }
            ("inherits", _) => return Err(diagnostic!(InvalidConfig, "this belongs in a [target.NAME] table")),
            ("budget", Level::Atlas | Level::Subfolder) => {
                let fix = "move it to a target or the top level, or set `max-memory` for one atlas";
                return Err(diagnostic!(InvalidConfig, "a budget covers all atlases; {fix}"));
            }
            ("folder", _) => {
                return Err(diagnostic!(InvalidConfig, "this belongs to an atlas, as in [atlas.sprites.folder.ui]"));
            }
            ("overlay", Level::Subfolder) => {
                let fix = "move it to the table that has `per-folder`, and give the overlay a subfolder of this name";
                return Err(diagnostic!(InvalidConfig, "an overlay covers all subfolders; {fix}"));
            }
            ("input" | "image" | "per-folder" | "prefix-folder", Level::Subfolder) => {
                return Err(diagnostic!(
                    InvalidConfig,
                    "this applies to all subfolders; move it to the atlas's own table"
                ));
            }
            ("merge-into", Level::Subfolder) => {
                settings.merge_into = Some(names::normalize(&word(value)?).into_owned())
            }
            ("merge-into", _) => {
                return Err(diagnostic!(InvalidConfig, "this belongs to a subfolder, as in [atlas.sprites.folder.ui]"));
            }
            ("rule", _) => settings.rules.extend(self.read_rules(value)?),
            ("animation", _) if value.get_ref().is_bool() => {
                return Err(diagnostic!(InvalidConfig, "this belongs in a [[rule]] table"));
            }
            ("animation", _) => settings.add_clips(self.read_clips(value)?),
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
        changed.set_place(key, self.place_of(value));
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
            let mut rule = Rule { globs: Vec::new(), place: Some(self.place_of(item)), ..Rule::new("") };
            for (key, value) in keys {
                if let Err(fault) = read_rule_key(key.get_ref(), value, &mut rule) {
                    self.report(key.span(), key.get_ref(), fault);
                } else if key.get_ref() != "match" {
                    let written = self.value_as_written(value);
                    rule.keys.push((key.get_ref().to_string(), written, self.line_of(key.span().start)));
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
    pub(super) fn report(&mut self, span: Range<usize>, key: &str, fault: Diagnostic) {
        self.report_at_line(self.line_of(span.start), fault.prefixed(format_args!("`{key}`: ")));
    }

    pub(super) fn report_at_line(&mut self, line: usize, fault: Diagnostic) {
        self.faults.push(fault.in_file(self.path).at_line(line));
    }

    /// A value on one line, as the file has it. A table may be spread over the file, so it is put together.
    fn value_as_written(&self, value: &TomlValue) -> String {
        match value.get_ref().as_table() {
            Some(entries) => {
                let pair = |(key, value): (&Spanned<DeString>, _)| {
                    format!("{} = {}", key.get_ref(), self.value_as_written(value))
                };
                format!("{{ {} }}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
            None => self.text[value.span()].lines().map(str::trim).collect::<Vec<_>>().join(" "),
        }
    }

    /// Returns the value of `result`, or else records its fault as [`Self::report`] does.
    pub(super) fn ok_or_report<T>(
        &mut self,
        span: Range<usize>,
        key: &str,
        result: Result<T, Diagnostic>,
    ) -> Option<T> {
        result.map_err(|fault| self.report(span, key, fault)).ok()
    }

    /// The number of the line that holds the byte at `offset`, counted from 1.
    pub(super) fn line_of(&self, offset: usize) -> usize {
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
pub(super) fn section<'a, 'text>(
    value: &'a TomlValue<'text>,
    expected: &str,
) -> Result<&'a DeTable<'text>, Diagnostic> {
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
        if value.get_ref().is_bool() {
            return Err(wrong_type("a path", value).suffixed("; for none, remove the key"));
        }
        return Ok(words.iter().map(|path| path.replace('\\', "/").into()).collect());
    }
    Ok(words.into_iter().map(OsString::from).collect())
}
