//! What a program calls: builders that lower into settings, and hand them to a build.

mod build_script;
mod packer;
mod project;
mod setters;

pub use packer::{Packed, Packer, Page};
pub use project::Project;
