//! Reads and checks what a user asks for. Options, rules and the config file all come down to the [`Settings`] of a
//! table.
//!
//! `table.rs` declares every option, and `rule_table.rs` every key of a rule.

mod clips;
mod conflicts;
mod exceptions;
mod file;
mod globs;
#[cfg(feature = "cli")]
mod groups;
mod options;
mod place;
mod ranges;
mod rule_table;
mod rules;
#[cfg(feature = "cli")]
mod schema;
mod settings;
mod shapes;
mod table;
mod toml_values;
mod value;

pub use clips::Clip;
pub(crate) use clips::ClipSet;
#[cfg(feature = "cli")]
pub(crate) use file::OtherPacker;
pub(crate) use file::{Config, refuse_project};
pub(crate) use globs::{Globs, escape_glob};
#[cfg(feature = "cli")]
pub(crate) use groups::grouped_specs;
#[cfg(feature = "cli")]
pub(crate) use options::OptionSpec;
pub(crate) use options::{Options, Stated};
#[cfg(feature = "cli")]
pub(crate) use place::Place;
pub(crate) use place::at_place;
pub(crate) use ranges::check_name;
pub(crate) use rule_table::{ContentArea, SpriteSettings};
pub use rules::Rule;
pub(crate) use rules::{RuleList, RuleSet};
#[cfg(feature = "cli")]
pub(crate) use schema::config_schema;
pub(crate) use settings::{LOOSE_FILES, MemoryArt, MemoryImage, Settings, Subfolder};
pub(crate) use shapes::{HitSource, Shapes};
pub(crate) use table::option_table;
#[cfg(feature = "cli")]
pub(crate) use value::OptionKind;
pub(crate) use value::{OptionValue, Quality};

/// The name of the config file that commands look for.
#[cfg(feature = "cli")]
pub(crate) const CONFIG_NAME: &str = "atlasmith.toml";
