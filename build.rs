//! Tells the library whether it is being optimised, so that a slow build script can say why it is slow.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=ATLASMITH_OPT_LEVEL={}", std::env::var("OPT_LEVEL").unwrap_or_default());
}
