//! The calls to the crates that compress blocks, and decode them again. Only `rgba8` does without them.

use crate::model::{Codec, Image, Pixel, Size};

#[cfg(feature = "bcn")]
fn format_of(codec: Codec) -> dds::Format {
    match codec {
        Codec::Bc1 => dds::Format::BC1_UNORM,
        Codec::Bc3 => dds::Format::BC3_UNORM,
        Codec::Bc5 => dds::Format::BC5_UNORM,
        Codec::Bc7 => dds::Format::BC7_UNORM,
        Codec::Rgba8 => dds::Format::R8G8B8A8_UNORM,
    }
}

#[cfg(feature = "bcn")]
pub(super) fn encode(codec: Codec, pixels: &[Pixel], Size { w, h }: Size) -> Vec<u8> {
    let (rgba, length) = (bytemuck::cast_slice(pixels), codec.bytes(Size { w, h }) as usize);
    if codec == Codec::Bc3 {
        let mut bytes = vec![0; length];
        block_compression::encode::compress_rgba8(
            block_compression::CompressionVariant::BC3,
            rgba,
            &mut bytes,
            w,
            h,
            w * 4,
        );
        return bytes;
    }
    let image =
        dds::ImageView::new(rgba, dds::Size::new(w, h), dds::ColorFormat::RGBA_U8).expect("the size is its own");
    let (mut options, mut bytes) = (dds::EncodeOptions::default(), Vec::with_capacity(length));
    // At higher qualities, BC7 gains under a decibel and turns some transparent texels nearly opaque.
    options.quality = if codec == Codec::Bc7 { dds::CompressionQuality::Fast } else { dds::CompressionQuality::Normal };
    dds::encode(&mut bytes, image, format_of(codec), None, &options).expect("writing to memory cannot fail");
    bytes
}

#[cfg(feature = "bcn")]
pub(super) fn decode(codec: Codec, mut bytes: &[u8], size: Size) -> Image {
    let mut image = Image::transparent(size);
    let rgba = bytemuck::cast_slice_mut(&mut image.pixels);
    let view = dds::ImageViewMut::new(rgba, dds::Size::new(size.w, size.h), dds::ColorFormat::RGBA_U8);
    dds::decode(&mut bytes, view.expect("the size is its own"), format_of(codec), &dds::DecodeOptions::default())
        .expect("every block is there");
    image
}

#[cfg(not(feature = "bcn"))]
pub(super) fn encode(_: Codec, pixels: &[Pixel], _: Size) -> Vec<u8> {
    bytemuck::cast_slice(pixels).to_vec()
}

#[cfg(not(feature = "bcn"))]
pub(super) fn decode(_: Codec, bytes: &[u8], size: Size) -> Image {
    Image { size, pixels: bytemuck::pod_collect_to_vec(bytes) }
}
