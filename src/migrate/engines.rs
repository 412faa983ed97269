//! The engines that a config can be started for, which `export` describes.

pub(crate) use crate::export::engines::{ENGINES, Engine, Setting};
