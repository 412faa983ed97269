use crate::model::ImageFormat;
pub(crate) fn download_bytes(_format: ImageFormat, file: &[Vec<u8>]) -> u64 {
    file.iter().map(|chunk| chunk.len() as u64).sum()
}
