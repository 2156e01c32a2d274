//! Settings for glibc's allocator.

use rustix::process::{Resource, getrlimit};

/// glibc reserves 64 MiB for each thread that allocates, which on many cores is all of a
/// `ulimit -v`. With one arena for each this many bytes, the reservations take an eighth of the cap.
const CAP_PER_ARENA: u64 = 512 << 20;

/// A block of this size goes back to the system when it is freed. Left alone, glibc raises the
/// threshold to the largest block that it has seen, and then keeps the room of every image.
const LARGE_BLOCK: i32 = 2 << 20;

/// Call it before there is a second thread.
#[allow(unsafe_code)]
pub fn configure() {
    // SAFETY: it takes no pointer, and no other thread is allocating.
    let set = |parameter, value| unsafe { libc::mallopt(parameter, value) };
    set(libc::M_MMAP_THRESHOLD, LARGE_BLOCK);
    set(libc::M_TRIM_THRESHOLD, 2 * LARGE_BLOCK);
    if let Some(cap) = getrlimit(Resource::As).current {
        set(libc::M_ARENA_MAX, (cap / CAP_PER_ARENA).clamp(1, 1024) as i32);
    }
}
