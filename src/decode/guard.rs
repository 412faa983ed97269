//! What every decoder runs within, since a damaged file can make one panic or ask for any amount of memory.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::model::{Diagnostic, Image, Size, fault};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Turns a panic into a fault. What `decode` has written to by then is only ever overwritten.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|_| Err("the file is damaged in a way that stops its decoder; export it again".into()))
}

/// Keeps the panics that become faults off the terminal. The hook is the whole process's, so only the command sets it.
#[cfg(feature = "cli")]
pub(crate) fn silence_guarded_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            usual(panic);
        }
    }));
}

/// Whether a file claims so much more than its length suggests that it should show its pixels before it gets memory.
pub(super) fn is_implausibly_large(size: Size, file: &[u8]) -> bool {
    size.area() > (1 << 22).max(file.len() as u64 * 16)
}

/// Gives the image this size. Its pixels are left as they were.
pub(super) fn make_room(image: &mut Image, size: Size) -> Result<(), Diagnostic> {
    let pixels = size.area() as usize;
    if pixels > image.pixels.capacity() {
        // Growing would copy what is about to be overwritten.
        image.pixels = Vec::new();
        let reserved = image.pixels.try_reserve_exact(pixels);
        reserved.map_err(|_| no_memory(size))?;
    }
    image.size = size;
    image.pixels.resize(pixels, 0);
    Ok(())
}

/// A transparent image. The system gives it memory only as it is written to, so a false claim costs none.
pub(super) fn blank(size: Size) -> Result<Image, Diagnostic> {
    Ok(Image { size, pixels: zeros(size.area() as usize, size)? })
}

/// As [`blank`], for the samples of an image of this size.
pub(super) fn zeros<T: bytemuck::Zeroable>(length: usize, size: Size) -> Result<Vec<T>, Diagnostic> {
    bytemuck::try_zeroed_vec(length).map_err(|()| no_memory(size))
}

fn no_memory(size: Size) -> Diagnostic {
    fault!("there is no memory for an image of {size}; free some, or lower --threads")
}
