//! A supervised command with all that it starts. Only Linux can pin them, adopt their orphans and trace them.

use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, getpgid, getpid, kill_process, wait};

use super::order::Order;
use crate::activity;
use crate::footprint::Footprint;
use crate::process::{GRACE, wait_at_most};

pub(super) struct Tree {
    pub root: u32,
    footprint: Option<Arc<Mutex<Footprint>>>,
}

impl Tree {
    pub fn start(order: &Order, mut command: Command) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            // Where this is not permitted, orphans go uncounted.
            let _ = rustix::process::set_child_subreaper(Some(getpid()));
            if let Some(number) = order.layout {
                super::layout::choose(number, &mut command);
            }
            if !order.cores.is_empty() {
                super::order::pin(&order.cores)?;
            }
        }
        let footprint = if order.is_traced { trace() } else { None };
        Ok(Self { root: command.spawn()?.id(), footprint })
    }

    /// Ends what the command left behind in its process group. Gives the CPU time of the processes that are still
    /// running, and the footprint.
    pub fn finish(self) -> (Duration, Option<Footprint>) {
        // A daemon has left the group, and may stay. One that is traced cannot: its calls would fail once we are gone.
        let is_traced = self.footprint.is_some();
        let is_ours =
            |&process: &Pid| is_traced || getpgid(Some(process)).is_ok_and(|group| group == getpid());
        let left = || {
            while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
            activity::processes(&[std::process::id()]).split_off(1)
        };
        let ours = || {
            Vec::from_iter(
                left().into_iter().filter_map(|id| Pid::from_raw(id.cast_signed())).filter(is_ours),
            )
        };
        for signal in [Signal::TERM, Signal::KILL] {
            ours().into_iter().for_each(|process| _ = kill_process(process, signal));
            wait_at_most(GRACE, || ours().is_empty());
        }
        let running = activity::threads_of(&left()).map(|thread| thread.cpu).sum();
        let take = |footprint: Arc<Mutex<_>>| {
            std::mem::take(&mut *footprint.lock().unwrap_or_else(PoisonError::into_inner))
        };
        (running, self.footprint.map(take))
    }
}

/// Traces this thread and what it starts, from another thread. `None` where the system cannot.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn trace() -> Option<Arc<Mutex<Footprint>>> {
    // A thread that is started after the filter would have to answer its own calls.
    let (footprint, (sender, receiver)) = (Arc::<Mutex<Footprint>>::default(), std::sync::mpsc::channel());
    let noted = footprint.clone();
    std::thread::spawn(move || receiver.recv().map(|listener| super::trace::serve(&listener, &noted)));
    sender.send(super::trace::listen().ok()?).ok()?;
    Some(footprint)
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn trace() -> Option<Arc<Mutex<Footprint>>> {
    None
}
