//! Compresses BC1, BC3 and BC5 blocks, and decodes those and BC7. `block_compression` encodes BC3, and `dds` does the
//! rest.

use block_compression::CompressionVariant;
use dds::{ColorFormat, CompressionQuality, DecodeOptions, EncodeOptions, Format, ImageView, ImageViewMut};

use super::codecs::Compressor;
use crate::model::{Codec, Image, Pixel, Size};

/// The compressor for one of the BC codecs.
pub(super) struct Bcn(pub Codec);

impl Bcn {
    /// The `dds` crate's name for the codec.
    fn format(&self) -> Format {
        match self.0 {
            Codec::Bc1 => Format::BC1_UNORM,
            Codec::Bc3 => Format::BC3_UNORM,
            Codec::Bc5 => Format::BC5_UNORM,
            _ => Format::BC7_UNORM,
        }
    }
}

impl Compressor for Bcn {
    fn encode(&self, pixels: &[Pixel], size @ Size { w, h }: Size) -> Vec<u8> {
        let rgba = bytemuck::cast_slice(pixels);
        let mut bytes = vec![0; self.0.bytes(size) as usize];
        if self.0 == Codec::Bc3 {
            block_compression::encode::compress_rgba8(CompressionVariant::BC3, rgba, &mut bytes, w, h, w * 4);
            return bytes;
        }
        let image = ImageView::new(rgba, dds::Size::new(w, h), ColorFormat::RGBA_U8).expect("the size is its own");
        let mut options = EncodeOptions::default();
        options.quality = CompressionQuality::Normal;
        dds::encode(&mut &mut bytes[..], image, self.format(), None, &options).expect("there is room for every block");
        bytes
    }

    fn decode(&self, mut bytes: &[u8], size: Size) -> Image {
        let mut image = Image::transparent(size);
        let rgba = bytemuck::cast_slice_mut(&mut image.pixels);
        let view =
            ImageViewMut::new(rgba, dds::Size::new(size.w, size.h), ColorFormat::RGBA_U8).expect("the size is its own");
        dds::decode(&mut bytes, view, self.format(), &DecodeOptions::default()).expect("every block is there");
        image
    }
}
