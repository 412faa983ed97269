//! Takes the merged image out of a file of Krita or OpenRaster. Both are ZIP archives that hold it as a PNG.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::damaged;
use crate::model::{Diagnostic, diagnostic};
use crate::support::limits;

/// How messages name the type.
const TYPE_NAME: &str = "Krita or OpenRaster file";

/// The PNG of all visible layers.
pub(super) fn merged_image(bytes: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(TYPE_NAME, cause))?;
    let entry = archive.by_name("mergedimage.png").map_err(|cause| match cause {
        ZipError::FileNotFound => {
            diagnostic!(UnsupportedFile, "it holds no merged image; save it again as .kra or .ora from Krita")
        }
        other => damaged(TYPE_NAME, other),
    })?;
    let length = entry.size();
    if length > limits::UNPACKED_BYTES {
        let limit = limits::UNPACKED_BYTES >> 20;
        return Err(diagnostic!(PastLimit, "its merged image is past the limit of {limit} MiB; make it smaller"));
    }
    let mut png = Vec::new();
    // The checksum is tested only by a read that goes past the last byte.
    entry.take(length + 1).read_to_end(&mut png).map_err(|cause| damaged(TYPE_NAME, cause))?;
    Ok(png)
}
