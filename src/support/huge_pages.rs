//! Large buffers that the system may back with huge pages, which cost one page fault for 2 MiB instead of 512.

use std::io;

use memmap2::MmapMut;

/// A buffer of zeros. Fails if memory runs out.
pub(crate) fn zeroed(bytes: usize) -> io::Result<MmapMut> {
    let buffer = MmapMut::map_anon(bytes)?;
    // Only a hint, which some systems have turned off.
    #[cfg(target_os = "linux")]
    let _ = buffer.advise(memmap2::Advice::HugePage);
    Ok(buffer)
}
