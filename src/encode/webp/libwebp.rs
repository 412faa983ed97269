//! The calls to libwebp, which is C. They need `unsafe`.
//!
//! The library's simple functions rewrite the colour under alpha 0, so a picture and a configuration are set up by hand.
//! Every pointer that it gets is to a local that outlives the call, and it keeps none of them afterwards.
#![expect(unsafe_code, reason = "it calls a C library")]

use std::ffi::c_int;

use libwebp_sys::{
    WebPConfig, WebPConfigLosslessPreset, WebPEncode, WebPPicture, WebPPictureFree, WebPPictureImportRGBA,
};

use super::Progress;
use crate::model::{Diagnostic, Image, diagnostic, setting};

/// How libwebp compresses. A higher level is slower, and gives a smaller file.
#[derive(Clone, Copy)]
pub(super) enum WebpMethod {
    Lossless { level: c_int },
    Lossy { quality: u32, level: c_int },
}

/// What the callbacks write to. Without threads, the library calls them one at a time, on the calling thread.
struct CallbackState<'a> {
    file: Vec<u8>,
    progress: Progress<'a>,
}

/// Encodes an image as a WebP file, and calls `progress` with the percentage that is done.
pub(super) fn encode(image: &Image, method: WebpMethod, progress: Progress) -> Result<Vec<u8>, Diagnostic> {
    let mut config = WebPConfig::new().expect("the library is built with its headers");
    let mut picture = WebPPicture::new().expect("the library is built with its headers");
    match method {
        // SAFETY: it only writes to `config`.
        WebpMethod::Lossless { level } => _ = unsafe { WebPConfigLosslessPreset(&raw mut config, level) },
        WebpMethod::Lossy { quality, level } => {
            config.quality = quality as f32;
            config.method = level;
            config.use_sharp_yuv = 1;
            // Noise shaping moves errors into busy areas, and on a page those are the sprites.
            config.sns_strength = 0;
        }
    }
    // Keep the colour under alpha 0.
    config.exact = 1;
    config.thread_level = 0;

    let mut sink = CallbackState { file: Vec::new(), progress };
    let bytes = image.bytes();
    let width = image.size.w as c_int;
    assert_eq!(bytes.len() as u64, image.size.area() * 4);
    picture.width = width;
    picture.height = image.size.h as c_int;
    picture.use_argb = 1;
    picture.writer = Some(write);
    picture.progress_hook = Some(report);
    picture.custom_ptr = (&raw mut sink).cast();
    // SAFETY: `bytes` has four for each pixel of the picture, as was just asserted, and they are copied. Nothing else
    // touches `sink` until the library has returned. What the picture holds is freed once, and not used after that.
    let has_succeeded = unsafe {
        let result = WebPPictureImportRGBA(&raw mut picture, bytes.as_ptr(), width * 4) != 0
            && WebPEncode(&raw const config, &raw mut picture) != 0;
        WebPPictureFree(&raw mut picture);
        result
    };
    if !has_succeeded {
        return Err(diagnostic!(
            EncoderFailed,
            "libwebp cannot encode it ({:?}); lower {} or --threads",
            picture.error_code,
            setting("max-size")
        ));
    }
    Ok(sink.file)
}

/// The callback through which libwebp appends bytes to the file. It returns 1 for success.
unsafe extern "C" fn write(data: *const u8, length: usize, picture: *const WebPPicture) -> c_int {
    if length > 0 {
        // SAFETY: `encode` has pointed `custom_ptr` at its sink, and the library hands over `length` bytes.
        unsafe {
            (*(*picture).custom_ptr.cast::<CallbackState>())
                .file
                .extend_from_slice(std::slice::from_raw_parts(data, length))
        };
    }
    1
}

/// The callback through which libwebp reports its progress. It returns 1 to let the library go on.
unsafe extern "C" fn report(percent: c_int, picture: *const WebPPicture) -> c_int {
    // SAFETY: as in `write`. The pictures that the library makes for itself are copies of ours, or have no hook.
    if let Some(sink) = unsafe { (*picture).custom_ptr.cast::<CallbackState>().as_mut() } {
        (sink.progress)(percent.max(0) as usize);
    }
    1
}

/// Decodes a file as RGBA, as a second opinion on our own writer's files.
#[cfg(test)]
pub(super) fn decode(file: &[u8], into: &mut Image) -> bool {
    let stride = into.size.w as c_int * 4;
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut into.pixels);
    // SAFETY: each pointer goes with the length of its slice.
    let written =
        unsafe { libwebp_sys::WebPDecodeRGBAInto(file.as_ptr(), file.len(), bytes.as_mut_ptr(), bytes.len(), stride) };
    !written.is_null()
}
