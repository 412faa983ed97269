//! What the release at commit 78844c7 promised. These tests only ever grow: one that fails shows a break.

mod command;
mod library;
mod project;
