//! Large buffers that the system may back with huge pages, which cost one page fault for 2 MiB instead of 512.

use std::io;

/// Bytes that are aligned for pixels.
#[cfg(not(target_family = "wasm"))]
pub(crate) type Buffer = memmap2::MmapMut;

/// Bytes that are aligned for pixels. WebAssembly maps no memory, so they are a plain allocation there.
#[cfg(target_family = "wasm")]
pub(crate) type Buffer = bytemuck::BoxBytes;

/// A buffer of zeros. Fails if memory runs out.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn zeroed(bytes: usize) -> io::Result<Buffer> {
    let buffer = Buffer::map_anon(bytes)?;
    // Only a hint, which some systems have turned off.
    #[cfg(target_os = "linux")]
    let _ = buffer.advise(memmap2::Advice::HugePage);
    Ok(buffer)
}

/// A buffer of zeros, for a whole number of pixels. Fails if memory runs out.
#[cfg(target_family = "wasm")]
pub(crate) fn zeroed(bytes: usize) -> io::Result<Buffer> {
    let pixels = bytemuck::try_zeroed_slice_box::<u32>(bytes / 4).map_err(|()| io::ErrorKind::OutOfMemory)?;
    Ok(bytemuck::box_bytes_of(pixels))
}
