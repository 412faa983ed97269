//! Protects the program from its decoders, since a damaged file can make one panic or ask for any amount of memory.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use miniz_oxide::inflate::decompress_slice_iter_to_slice;

use crate::model::{Diagnostic, Image, Size, diagnostic};

thread_local! {
    /// Whether this thread is inside a call of [`guarded`].
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder, and turns its panic into the error for a damaged file.
///
/// Unwinding is safe here, since whatever `decode` has half written by then is only ever overwritten.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    match outcome {
        Ok(result) => result,
        Err(_) => Err(diagnostic!(DamagedFile, "the file is damaged in a way that stops its decoder; export it again")),
    }
}

/// Installs a panic hook that prints nothing for the panics that [`guarded`] turns into errors.
///
/// The hook belongs to the whole process, so only the command calls this, and never the library.
#[cfg(feature = "cli")]
pub(crate) fn silence_guarded_panics() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            previous_hook(panic);
        }
    }));
}

/// Whether a file claims far more pixels than its length suggests. Such a file is checked before it is given memory.
pub(super) fn is_implausibly_large(size: Size, file: &[u8]) -> bool {
    const ALWAYS_PLAUSIBLE_PIXELS: u64 = 1 << 22;
    const PLAUSIBLE_PIXELS_PER_BYTE: u64 = 16;
    size.area() > ALWAYS_PLAUSIBLE_PIXELS.max(file.len() as u64 * PLAUSIBLE_PIXELS_PER_BYTE)
}

/// Gives an image a new size without clearing it, so the caller must overwrite every pixel. Fails if memory runs out.
pub(super) fn resize_for_overwrite(image: &mut Image, size: Size) -> Result<(), Diagnostic> {
    let pixel_count = size.area() as usize;
    if pixel_count > image.pixels.capacity() {
        // Growing would copy what is about to be overwritten.
        image.pixels = Vec::new();
        image.pixels.try_reserve_exact(pixel_count).map_err(|_| out_of_memory(size))?;
    }
    image.size = size;
    image.pixels.resize(pixel_count, 0);
    Ok(())
}

/// Allocates a transparent image, or fails if memory runs out.
///
/// The system gives it memory only as it is written to, so a false size in a header costs none.
pub(super) fn transparent_image(size: Size) -> Result<Image, Diagnostic> {
    Ok(Image { size, pixels: zeroed_buffer(size.area() as usize, size)? })
}

/// Allocates `length` zeros as [`transparent_image`] does. `image_size` is only for the message if memory runs out.
pub(super) fn zeroed_buffer<T: bytemuck::Zeroable>(length: usize, image_size: Size) -> Result<Vec<T>, Diagnostic> {
    bytemuck::try_zeroed_vec(length).map_err(|()| out_of_memory(image_size))
}

/// Decompresses zlib data that must come to exactly `length` bytes. `image_size` and `type_name` are for its errors.
pub(super) fn inflate(data: &[u8], length: usize, image_size: Size, type_name: &str) -> Result<Vec<u8>, Diagnostic> {
    let mut samples = zeroed_buffer(length, image_size)?;
    match decompress_slice_iter_to_slice(&mut samples, std::iter::once(data), true, false) {
        Ok(written) if written == length => Ok(samples),
        _ => Err(super::damaged(type_name, "its pixels cannot be unpacked")),
    }
}

/// The error for an image that cannot be allocated.
fn out_of_memory(size: Size) -> Diagnostic {
    diagnostic!(OutOfResources, "there is no memory for an image of {size}; free some, or lower --threads")
}
