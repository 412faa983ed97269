//! Inputs.

pub(crate) mod animation;
pub(crate) mod decode;
pub(crate) mod discover;
pub(crate) mod existing;
mod probe;
mod walk;

pub(crate) use probe::*;
