//! Noticing that the editor has died while another process still holds the daemon's input open.

use std::time::Duration;

/// Resolves when the process ends.
///
/// One that cannot be seen from the start is in another container or on another machine, and is never
/// taken for dead.
pub async fn ended(process: u32) {
    if !is_visible(process) {
        return std::future::pending().await;
    }
    while is_visible(process) {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

#[cfg(unix)]
fn is_visible(process: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    i32::try_from(process).ok().and_then(Pid::from_raw).is_some_and(|pid| test_kill_process(pid).is_ok())
}

/// Elsewhere, the end of the input is the only sign.
#[cfg(not(unix))]
fn is_visible(_: u32) -> bool {
    false
}
