//! Tells the library two things that it cannot see for itself.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    // So that a slow build script can say why it is slow.
    println!("cargo::rustc-env=ATLASMITH_OPT_LEVEL={}", env::var("OPT_LEVEL").unwrap_or_default());
    // For the cache: between two commits the output may change while the version number does not.
    println!("cargo::rustc-env=ATLASMITH_SOURCE_HASH={:016x}", hash(Path::new("src"))?);
    Ok(())
}

/// The sum of each file's FNV-1a, which is the same in every checkout, whatever its order, clutter or line ends.
fn hash(path: &Path) -> io::Result<u64> {
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        return Ok(0);
    }
    if path.is_dir() {
        return fs::read_dir(path)?.try_fold(0u64, |sum, entry| Ok(sum.wrapping_add(hash(&entry?.path())?)));
    }
    let bytes = fs::read(path)?.into_iter().filter(|&byte| byte != b'\r');
    Ok(bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)))
}
