//! Errors and warnings as one type, with what they concern as fields.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::setting::{Remedy, keys_in};
use super::{Code, Severity, Spelling};
use crate::support::files::ReadError;
use crate::support::wording::quoted;

/// An error or a warning. It prints as a message that names the place, the cause and the fix.
///
/// ```
/// use atlasmith::{Packer, Rule, Severity};
///
/// let packed = Packer::new("dot").image("a", 1, 1, [9, 9, 9, 255]).rule(Rule::new("b").trim(false)).pack()?;
/// let warning = &packed.diagnostics[0];
/// assert_eq!((warning.severity(), warning.code()), (Severity::Warning, "unused-rule"));
/// # Ok::<(), atlasmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<DiagnosticFields>);

/// These are boxed, so that a `Result` with a diagnostic stays small.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct DiagnosticFields {
    code: Code,
    /// What is wrong and, after a semicolon, the fix. Its settings are not yet spelt out.
    cause: String,
    target: Option<String>,
    atlas: Option<String>,
    /// Whether the message starts with the atlas's name, since the run has several.
    names_atlas: bool,
    file: Option<PathBuf>,
    line: Option<usize>,
    column: Option<usize>,
    sprites: Vec<String>,
    option: Option<String>,
    place_style: PlaceStyle,
    spelling: Spelling,
}

/// How a message states its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum PlaceStyle {
    /// `art/hero.png: `, or `atlasmith.toml:3: `. The file says which sprite is meant.
    File,
    /// ``old.json (region `hero`): ``, for a sprite that is being packed.
    PartOfFile,
    /// ``old.atlas: region `hero`: line 3: ``, for a data file that is being read.
    DataFile,
}

/// Makes a [`Diagnostic`] from a variant of `Code` and the arguments of `format!`.
///
/// The code that finds a fault states its cause and its fix. The callers add the place, as far as they know it.
macro_rules! new_diagnostic {
    ($code:ident, $($cause:tt)+) => {
        $crate::model::Diagnostic::new($crate::model::Code::$code, format!($($cause)+))
    };
}
pub(crate) use new_diagnostic as diagnostic;

impl Diagnostic {
    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.code.severity()
    }

    /// The stable name of its kind, such as `unused-rule`. The option `allow` takes those of warnings.
    pub fn code(&self) -> &'static str {
        self.0.code.name()
    }

    /// The place, the cause and the fix as one sentence. Unlike `to_string`, it never starts with the target
    /// or the atlas.
    pub fn message(&self) -> String {
        self.place() + &self.0.spelling.apply(&self.0.cause)
    }

    /// The target that it concerns. A warning that holds for every target of the run has none.
    pub fn target(&self) -> Option<&str> {
        self.0.target.as_deref()
    }

    /// The name of the atlas that it concerns, or that of the config's table.
    pub fn atlas(&self) -> Option<&str> {
        self.0.atlas.as_deref()
    }

    /// The file that it concerns.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line in that file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The names of the sprites that it concerns.
    pub fn sprites(&self) -> &[String] {
        &self.0.sprites
    }

    /// The key of the option that is wrong, or else of the first one that the message names, such as `max-size`.
    pub fn option(&self) -> Option<&str> {
        self.options().next()
    }
}

impl Diagnostic {
    pub(crate) fn new(code: Code, cause: impl Into<String>) -> Self {
        Self(Box::new(DiagnosticFields {
            code,
            cause: cause.into(),
            target: None,
            atlas: None,
            names_atlas: false,
            file: None,
            line: None,
            column: None,
            sprites: Vec::new(),
            option: None,
            place_style: PlaceStyle::File,
            spelling: Spelling::default(),
        }))
    }

    pub(crate) fn has_code(&self, code: Code) -> bool {
        self.0.code == code
    }

    /// The cause and the fix without the place, to be made part of another diagnostic.
    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The first of the sprites, or the region of a data file.
    pub(crate) fn sprite(&self) -> Option<&str> {
        self.0.sprites.first().map(String::as_str)
    }

    /// The keys of all options that it concerns or names. One may come twice.
    pub(crate) fn options(&self) -> impl Iterator<Item = &str> {
        self.0.option.as_deref().into_iter().chain(keys_in(&self.0.cause).filter(|key| Remedy::of(key).is_none()))
    }

    /// The remedy that the message suggests, if any.
    #[cfg(feature = "cli")]
    pub(crate) fn remedy(&self) -> Option<Remedy> {
        keys_in(&self.0.cause).find_map(Remedy::of)
    }

    /// A diagnostic with the same code and no place, to end a list that was cut short.
    pub(crate) fn followed_by(&self, cause: String) -> Self {
        Self::new(self.0.code, cause)
    }

    /// Gives it another code, as when an error about one region is only a warning about its file.
    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    /// Sets the atlas. If that `is_one_of_several`, the printed message starts with its name.
    pub(crate) fn in_atlas(mut self, name: &str, is_one_of_several: bool) -> Self {
        self.0.atlas = Some(name.to_owned());
        self.0.names_atlas = is_one_of_several;
        self
    }

    /// Has the printed message start with the target and the atlas, as far as it has those.
    pub(crate) fn with_label(mut self) -> Self {
        self.0.names_atlas = true;
        self
    }

    pub(crate) fn in_target(mut self, target: Option<&str>) -> Self {
        self.0.target = target.map(str::to_owned);
        self
    }

    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    /// As [`Self::in_file`], for the data file of an existing atlas. The message then names the region and the column.
    pub(crate) fn in_data_file(mut self, file: &Path) -> Self {
        self.0.place_style = PlaceStyle::DataFile;
        self.in_file(file)
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Sets the line to the one that holds this byte of the text.
    pub(crate) fn at_offset(self, text: &str, offset: usize) -> Self {
        self.at_line(text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1)
    }

    /// Sets the column, in characters from 1.
    pub(crate) fn at_column(mut self, column: usize) -> Self {
        self.0.column = Some(column);
        self
    }

    pub(crate) fn of_sprite(self, name: &str) -> Self {
        self.of_sprites([name])
    }

    pub(crate) fn of_sprites(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.0.sprites = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self
    }

    /// As [`Self::of_sprite`], where the file holds other sprites too, so that the message must name this one.
    pub(crate) fn of_region(mut self, name: &str) -> Self {
        self.0.place_style = PlaceStyle::PartOfFile;
        self.of_sprite(name)
    }

    /// Sets the key of the option whose value is wrong.
    pub(crate) fn of_option(mut self, key: &str) -> Self {
        self.0.option = Some(key.to_owned());
        self
    }

    /// Sets how the message writes the options that it names.
    pub(crate) fn spelt(mut self, spelling: &Spelling) -> Self {
        self.0.spelling.clone_from(spelling);
        self
    }

    /// Puts words before the cause, such as the key that it is about.
    pub(crate) fn prefixed(mut self, prefix: impl fmt::Display) -> Self {
        self.0.cause.insert_str(0, &prefix.to_string());
        self
    }

    /// Puts words after the cause, such as the fix.
    pub(crate) fn suffixed(mut self, suffix: impl fmt::Display) -> Self {
        self.0.cause += &suffix.to_string();
        self
    }

    /// The message with the code at the end of its first line, as a terminal shows it.
    pub(crate) fn with_code_shown(&self) -> String {
        let mut text = self.to_string();
        text.insert_str(text.find('\n').unwrap_or(text.len()), &format!(" [{}]", self.code()));
        text
    }

    /// The start of the message, which says where the fault is.
    fn place(&self) -> String {
        let DiagnosticFields { file, line, column, place_style, .. } = &*self.0;
        let mut place = match (file, place_style, line, self.sprite()) {
            (None, ..) => String::new(),
            (Some(file), PlaceStyle::File, Some(line), _) => format!("{}:{line}: ", file.display()),
            (Some(file), PlaceStyle::PartOfFile, _, Some(sprite)) => {
                format!("{} (region `{sprite}`): ", file.display())
            }
            (Some(file), ..) => format!("{}: ", file.display()),
        };
        if *place_style == PlaceStyle::DataFile {
            if let Some(sprite) = self.sprite() {
                place += &format!("region {}: ", quoted(sprite));
            }
            match (line, column) {
                (Some(line), Some(column)) => place += &format!("line {line}, column {column}: "),
                (Some(line), None) => place += &format!("line {line}: "),
                (None, _) => {}
            }
        }
        place
    }

    /// A warning as a manifest stores it for a cached run. It has no file, since a manifest holds no path of an input.
    pub(crate) fn to_stored(&self) -> Value {
        let mut stored = json!({ "code": self.code(), "cause": self.0.cause, "sprites": self.0.sprites });
        if let Some(option) = &self.0.option {
            stored["option"] = json!(option);
        }
        stored
    }

    pub(crate) fn from_stored(stored: &Value) -> Option<Self> {
        let code = Code::named(stored["code"].as_str()?)?;
        let sprites = stored["sprites"].as_array()?.iter().filter_map(Value::as_str);
        let mut warning = Self::new(code, stored["cause"].as_str()?).of_sprites(sprites);
        warning.0.option = stored["option"].as_str().map(str::to_owned);
        Some(warning)
    }
}

/// How messages name an atlas of a target: `web/ui`.
pub(crate) fn label_of_atlas(target: Option<&str>, atlas: &str) -> String {
    match target {
        Some(target) => format!("{target}/{atlas}"),
        None => atlas.to_owned(),
    }
}

impl From<ReadError> for Diagnostic {
    fn from(cause: ReadError) -> Self {
        let code = match cause {
            ReadError::TooLarge { .. } => Code::PastLimit,
            ReadError::Unreadable(_) | ReadError::NotText => Code::UnreadableFile,
        };
        Self::new(code, cause.to_string())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(atlas) = self.atlas().filter(|_| self.0.names_atlas) {
            write!(f, "{}: ", label_of_atlas(self.target(), atlas))?;
        } else if let Some(target) = self.target().filter(|_| self.0.names_atlas) {
            write!(f, "{target}: ")?;
        }
        f.write_str(&self.message())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_follows_from_the_fields() {
        let fault = || diagnostic!(SpriteTooLarge, "too {}; trim it", "wide");
        let file = Path::new("a.x");
        for (diagnostic, message) in [
            (fault(), "too wide; trim it"),
            (fault().of_sprite("hero").in_file(file).in_atlas("ui", false), "a.x: too wide; trim it"),
            (fault().at_line(3).in_file(file).in_atlas("ui", true), "ui: a.x:3: too wide; trim it"),
            (fault().of_region("hero").in_file(file), "a.x (region `hero`): too wide; trim it"),
            (fault().at_line(3).of_sprite("hero").in_data_file(file), "a.x: region `hero`: line 3: too wide; trim it"),
            (fault().at_line(3).at_column(9).in_data_file(file), "a.x: line 3, column 9: too wide; trim it"),
        ] {
            assert_eq!(diagnostic.to_string(), message);
        }
    }
}
