//! Art as studios keep it.

mod animations;
mod as_shown;
pub mod aseprite;
pub mod aseprite_writer;
mod choosing;
mod color_profiles;
mod init;
mod leftovers;
mod maps;
mod mixed;
pub mod nine_patches;
mod photoshop;
mod photoshop_writer;
mod pivots;
mod sheets;
pub mod splitting;
mod types;
mod working_files;
