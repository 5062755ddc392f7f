//! Refusing work that would exhaust memory, before it takes that.
//!
//! Rust cannot recover from an allocation that fails, and Linux kills a process that touches more than there is. Either
//! would end a whole batch, or a user's Python, for one input. So each large step first says roughly what it will take.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// The system is asked each time that steps add up to this much.
const STEP: u64 = 8 << 20;
/// Kept free for what no step announces, and for the steps of other threads.
const MARGIN: u64 = 48 << 20;
/// The same as `STEP`, for the limits that take some files to read.
const LONG_STEP: u64 = 64 << 20;

/// Whether this process could take so many more bytes now, under its limits, its container's and the machine's.
pub fn can_allocate(bytes: u64) -> bool {
    has_address_space(bytes) && has_pages(bytes)
}

/// Announces bytes that are about to be taken.
#[doc(hidden)]
pub fn reserve(bytes: u64) -> Result<()> {
    static TOTAL: AtomicU64 = AtomicU64::new(0);
    let before = TOTAL.fetch_add(bytes, Relaxed);
    let is_due = |step: u64| bytes >= step - before % step;
    let wanted = bytes.saturating_add(MARGIN);
    let is_lacking =
        is_due(STEP) && !has_address_space(wanted) || is_due(LONG_STEP) && !has_pages(wanted.saturating_add(LONG_STEP));
    if is_lacking { Err(Error::OutOfMemory { bytes: wanted }) } else { Ok(()) }
}

/// Like [`reserve`], for so many things of one size.
#[doc(hidden)]
pub fn reserve_each(count: usize, bytes: usize) -> Result<()> {
    reserve((count as u64).saturating_mul(bytes as u64))
}

/// A total that is counted up now, and taken later.
#[derive(Default)]
#[doc(hidden)]
pub struct Forecast {
    granted: AtomicU64,
}

impl Forecast {
    pub fn raise_to(&self, total: u64) -> Result<()> {
        if total > self.granted.load(Relaxed).max(STEP) {
            // Some more, so that a count that rises by ones is seldom checked.
            let ahead = total.saturating_add(total / 16);
            reserve(ahead)?;
            self.granted.store(ahead, Relaxed);
        }
        Ok(())
    }
}

/// Pages that are never touched cost nothing. This meets `ulimit`, and Windows' commit limit.
fn has_address_space(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(probe);
    is_granted
}

#[cfg(not(target_os = "linux"))]
fn has_pages(_: u64) -> bool {
    true
}

/// Linux grants addresses that it has no pages for. Cached files count as free, since it would drop them.
#[cfg(target_os = "linux")]
fn has_pages(bytes: u64) -> bool {
    use std::fs::read_to_string;
    use std::path::Path;

    let field = |text: &str, name: &str| {
        text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse::<u64>().ok())
    };
    let machine = read_to_string("/proc/meminfo").unwrap_or_default();
    let swap = field(&machine, "SwapFree:").unwrap_or(0) << 10;
    let free_in_group = |folder: &Path, [limit, usage, prefix]: [&str; 3]| {
        let read = |name: &str| read_to_string(folder.join(name)).ok();
        let (limit, usage) = (field(&read(limit)?, "")?, field(&read(usage)?, "")?);
        let statistics = read("memory.stat")?;
        let cached = ["active_file", "inactive_file"].map(|name| field(&statistics, &format!("{prefix}{name} ")));
        Some(limit.saturating_sub(usage.saturating_sub(cached.into_iter().flatten().sum())))
    };
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let of_groups = groups.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, files) = match controllers {
            "" => ("/sys/fs/cgroup", ["memory.max", "memory.current", ""]),
            "memory" => ("/sys/fs/cgroup/memory", ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"]),
            _ => return None,
        };
        Path::new(path).ancestors().filter_map(|group| free_in_group(&Path::new(mount).join(group), files)).min()
    });
    let of_machine = field(&machine, "MemAvailable:").map(|kibibytes| kibibytes << 10);
    of_groups.chain(of_machine).all(|free| bytes <= free.saturating_add(swap))
}
