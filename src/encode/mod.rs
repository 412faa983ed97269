//! Rows of RGBA to page files: one module for each type of file.

pub(crate) mod png;
