//! A method of [`Packer`] for each row of the table of options.

use std::path::PathBuf;

use super::Packer;
use crate::config::{OptionValue, Quality, Stated, option_table};
use crate::model::{
    Algorithm, Alpha, Borders, Budget, CodeName, ColorKey, ColorProfile, Effort, Engine, Filter, Format, HitArea,
    ImageFormat, InputType, MapKind, Memory, NineSlice, Oversize, Pivot, PixelFormat, Size, Slice, Split,
};

macro_rules! declare_setters {
    ($(
        #[doc = $help:literal]
        $field:ident: $type:ty = [$($default:literal)?] $value_name:literal,
        $how:ident($($argument:ident: $argument_type:ty),+) => $value:expr;
    )+) => {
        /// The options. Each is also a flag of the command and a key of the config file.
        impl Packer {
            $(
                #[doc = $help]
                $(#[doc = concat!("\n\nDefault: `", $default, "`.")])?
                #[must_use]
                pub fn $field(mut self, $($argument: $argument_type),+) -> Self {
                    self.config.settings.options.$field.$how($value);
                    self.config.settings.options.stated.insert(stringify!($field), Stated::default());
                    self
                }
            )+
        }
    };
}

option_table!(declare_setters);
