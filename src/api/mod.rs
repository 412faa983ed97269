//! What a program calls: builders that lower into settings, and hand them to a build.

pub(crate) mod build_script;
pub(crate) mod packer;
pub(crate) mod project;
