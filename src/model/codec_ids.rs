//! The numbers by which the containers of GPU files name each codec.

use super::Codec;

/// The key in a KTX file of version 1 which says that its colours are premultiplied. The format has no field for that.
pub(crate) const KTX_PREMULTIPLIED_KEY: &str = "atlasmithPremultiplied";

/// What atlasmith notes in the reserved words of a DDS header, since the format has no fields for it.
pub(crate) mod dds_note {
    /// The first word. The second has the flags.
    pub const MARK: u32 = u32::from_le_bytes(*b"ATLS");
    pub const IS_BOTTOM_UP: u32 = 1;
    pub const IS_PREMULTIPLIED: u32 = 2;
}

/// The names of one codec. Each pair is for linear values, and then for sRGB.
pub(crate) struct CodecIds {
    /// OpenGL's internal formats, which version 1 of KTX uses.
    pub gl: [u32; 2],
    /// Vulkan's formats, which version 2 of KTX uses.
    pub vulkan: [u32; 2],
    /// The formats in the DX10 header of a DDS file, unless DDS cannot hold the codec.
    pub dxgi: Option<[u32; 2]>,
    /// The code in the plain header of a DDS file, if the codec has one.
    pub four_cc: Option<[u8; 4]>,
}

impl Codec {
    pub(crate) fn ids(self) -> CodecIds {
        let (gl, vulkan, dxgi, four_cc) = match self {
            Self::Bc1 => ([0x83f1, 0x8c4d], [133, 134], Some([71, 72]), Some(*b"DXT1")),
            Self::Bc3 => ([0x83f3, 0x8c4f], [137, 138], Some([77, 78]), Some(*b"DXT5")),
            Self::Bc5 => ([0x8dbd; 2], [141; 2], Some([83; 2]), Some(*b"ATI2")),
            Self::Bc7 => ([0x8e8c, 0x8e8d], [145, 146], Some([98, 99]), None),
            Self::Rgba8 => ([0x8058, 0x8c43], [37, 43], Some([28, 29]), None),
            Self::Etc2 => ([0x9278, 0x9279], [151, 152], None, None),
            _ => {
                let number = self.astc_number().unwrap_or_default();
                ([0x93b0 + number, 0x93d0 + number], [157 + 2 * number, 158 + 2 * number], None, None)
            }
        };
        CodecIds { gl, vulkan, dxgi, four_cc }
    }
}
