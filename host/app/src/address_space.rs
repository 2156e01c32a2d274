//! glibc reserves 64 MiB for each thread that allocates, which on many cores is all of a `ulimit -v`.

use rustix::process::{Resource, getrlimit};

/// So that the reservations take an eighth of the cap.
const CAP_PER_ARENA: u64 = 512 << 20;

/// Call it before there is a second thread.
#[allow(unsafe_code)]
pub fn fit_allocator_to_cap() {
    let Some(cap) = getrlimit(Resource::As).current else { return };
    let arenas = (cap / CAP_PER_ARENA).clamp(1, 1024) as i32;
    // SAFETY: it takes no pointer, and no other thread is allocating.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas) };
}
