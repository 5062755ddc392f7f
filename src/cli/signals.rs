//! Keeping signals waiting while a temporary file is on disk, so that none is left behind.
//!
//! No handler is installed. Every thread blocks signals, and one lets them in between writes. Each then does
//! what it would have done: it ends the program, or is ignored if our parent asked for that.

use anyhow::Result;

/// To be called before any other thread starts, since threads inherit what is blocked.
#[cfg(unix)]
pub fn admit_between_writes() -> Result<()> {
    use nix::sys::signal::{SigSet, Signal::*};

    let harmless = [SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH];
    // Rust's own handlers for these report a stack overflow.
    let crashes = [SIGBUS, SIGSEGV];
    let mut signals = SigSet::all();
    harmless.into_iter().chain(crashes).chain(&SigSet::thread_get_mask()?).for_each(|signal| signals.remove(signal));
    let await_signal = waiter(signals)?;
    signals.thread_block()?;
    std::thread::Builder::new().spawn(move || {
        loop {
            _ = await_signal();
            softshade::saving::between_writes(|| _ = signals.thread_unblock().and_then(|()| signals.thread_block()));
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn admit_between_writes() -> Result<()> {
    Ok(())
}

/// A function that returns when one of the signals is pending, and leaves it so.
#[cfg(target_os = "linux")]
fn waiter(signals: nix::sys::signal::SigSet) -> Result<impl Fn() -> nix::Result<()>> {
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    use std::os::fd::AsFd;

    // Unlike `SigSet::wait`, this knows the real-time signals.
    let pending = nix::sys::signalfd::SignalFd::new(&signals)?;
    Ok(move || poll(&mut [PollFd::new(pending.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE).map(drop))
}

#[cfg(all(unix, not(target_os = "linux")))]
fn waiter(signals: nix::sys::signal::SigSet) -> Result<impl Fn() -> nix::Result<()>> {
    Ok(move || nix::sys::signal::raise(signals.wait()?))
}
