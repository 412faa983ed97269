//! Art as studios keep it.

mod animations;
pub mod aseprite;
mod aseprite_writer;
mod choosing;
mod init;
mod maps;
mod mixed;
mod nine_patches;
mod sheets;
mod types;
