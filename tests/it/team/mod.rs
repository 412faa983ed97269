//! A repository that several people, branches and commands share.

mod files;
pub mod git;
mod kept_layout;
mod model;
mod ownership;
