//! The sprite sets: five from Debian's packages, which keep their authors' licences, and generated ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use crate::baselines::png_files;
use crate::{Result, scratch};

#[path = "../generated.rs"]
mod generated;

pub struct RealSet {
    pub name: &'static str,
    package: &'static str,
    folder: &'static str,
}

pub const REAL: [RealSet; 5] = [
    RealSet { name: "icons", package: "famfamfam-silk", folder: "icons/silk/16x16" },
    RealSet { name: "ships", package: "endless-sky-data", folder: "games/endless-sky/images/ship" },
    RealSet { name: "ground", package: "pingus-data", folder: "games/pingus/data/images/groundpieces" },
    RealSet { name: "creatures", package: "supertux-data", folder: "games/supertux2/images/creatures" },
    RealSet { name: "units", package: "wesnoth-1.16-data", folder: "games/wesnoth/1.16/data/core/images/units" },
];

/// Makes a folder once. It gets its name only when it is complete.
pub fn once(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = scratch(name);
    let draft = scratch("draft");
    if !folder.is_dir() {
        let _ = fs::remove_dir_all(&draft);
        fs::create_dir_all(&draft)?;
        make(&draft)?;
        fs::rename(draft, &folder)?;
    }
    Ok(folder)
}

/// Copies the PNGs, without those that are links.
pub fn copy_pngs(from: &Path, to: &Path) -> Result<()> {
    for file in png_files(from).iter().filter(|file| !file.is_symlink()) {
        let copy = to.join(file.strip_prefix(from)?);
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}

/// A real set by its name, or else the folder at this path.
pub fn folder(name: &str) -> Result<PathBuf> {
    REAL.iter().find(|set| set.name == name).map_or(Ok(name.into()), RealSet::fetch)
}

impl RealSet {
    fn fetch(&self) -> Result<PathBuf> {
        once(self.name, |draft| {
            let download = tempfile::tempdir_in(scratch(""))?;
            let Self { package, folder, .. } = self;
            let script = format!(
                "apt-get download -qq {package} && dpkg-deb --fsys-tarfile *.deb | tar -x ./usr/share/{folder}"
            );
            if !Command::new("sh").args(["-c", &script]).current_dir(&download).status()?.success() {
                return Err(
                    format!("cannot fetch {package}; on Debian 12 run `apt-get update`, or name a folder").into()
                );
            }
            copy_pngs(&download.path().join("usr/share").join(folder), draft)
        })
    }
}

/// Animations of eight frames, fifty to a folder.
pub fn generated(count: u32) -> Result<PathBuf> {
    once(&format!("generated-{count}"), |draft| {
        let save = |at: u32| {
            let folder = draft.join(format!("folder{}", at / 400));
            fs::create_dir_all(&folder)?;
            generated::sprite(at).save(folder.join(format!("sprite{}x_{}.png", at / 8, at % 8)))
        };
        Ok((0..count).into_par_iter().try_for_each(save)?)
    })
}
