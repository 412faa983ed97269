//! A repository that several people, branches and commands share.

mod files;
mod git;
mod kept_layout;
mod model;
mod ownership;
