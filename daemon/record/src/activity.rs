//! What a command's processes are doing, as Linux tells it in `/proc`. Elsewhere nothing is known.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A profiler's own threads, which work while the program waits. Linux cuts a name at 15 bytes.
const PROFILING: [&str; 5] = ["perf", "perf-exec", "v8:ProfEvntProc", "JFR Thread Samp", "JFR Sampler Thr"];

/// Watches some processes, with all that they start.
#[derive(Default)]
pub(crate) struct Activity {
    /// The thread that was last seen running. It nearly always still is, which spares a look at the others.
    last_running: Option<PathBuf>,
}

#[derive(PartialEq)]
enum State {
    Running,
    Waiting,
}

impl Activity {
    pub fn is_known() -> bool {
        Path::new("/proc/thread-self/children").exists()
    }

    /// Whether there are threads, and none of them could run even if it had a core.
    pub fn is_waiting(&mut self, roots: &[u32]) -> bool {
        // Threads are looked at one by one, so one that hands its work to another can escape a single look.
        self.look(roots) && self.look(roots)
    }

    fn look(&mut self, roots: &[u32]) -> bool {
        if self.last_running.as_deref().and_then(state) == Some(State::Running) {
            return false;
        }
        let mut is_waiting = false;
        for thread in processes(roots).into_iter().flat_map(threads) {
            match state(&thread) {
                Some(State::Running) => {
                    self.last_running = Some(thread);
                    return false;
                }
                state => is_waiting |= state.is_some(),
            }
        }
        is_waiting
    }
}

/// `roots` and their descendants, parents first.
pub(crate) fn processes(roots: &[u32]) -> Vec<u32> {
    let (mut found, mut next) = (roots.to_vec(), 0);
    while let Some(&process) = found.get(next) {
        for children in threads(process).filter_map(|thread| fs::read_to_string(thread.join("children")).ok())
        {
            found.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        next += 1;
    }
    found
}

/// One thread, at one moment.
pub(crate) struct Thread {
    pub id: u32,
    /// Since it started.
    pub cpu: Duration,
    /// It has a core, or waits for nothing else.
    pub can_run: bool,
}

pub(crate) fn threads_of(processes: &[u32]) -> impl Iterator<Item = Thread> {
    processes.iter().flat_map(|&process| threads(process)).filter_map(|thread| {
        let nanoseconds =
            fs::read_to_string(thread.join("schedstat")).ok()?.split(' ').next()?.parse().ok()?;
        Some(Thread {
            id: thread.file_name()?.to_str()?.parse().ok()?,
            cpu: Duration::from_nanos(nanoseconds),
            can_run: state(&thread) == Some(State::Running),
        })
    })
}

/// The bytes that a process holds. A page that several share is divided among them.
pub(crate) fn memory(process: u32) -> Option<f64> {
    size_in(&format!("/proc/{process}/smaps_rollup"), "Pss:")
}

/// The bytes that new programs can have without swapping.
pub(crate) fn free_memory() -> Option<f64> {
    size_in("/proc/meminfo", "MemAvailable:")
}

fn size_in(file: &str, key: &str) -> Option<f64> {
    let sizes = fs::read_to_string(file).ok()?;
    let kibibytes = sizes.lines().find_map(|line| line.strip_prefix(key)?.strip_suffix("kB"))?;
    Some(1024.0 * kibibytes.trim().parse::<f64>().ok()?)
}

/// A process's executable, and its command line.
pub(crate) fn program(process: u32) -> Option<(PathBuf, Vec<String>)> {
    let words = fs::read(format!("/proc/{process}/cmdline")).ok()?;
    let words = String::from_utf8_lossy(&words).split('\0').map(str::to_owned).collect();
    Some((fs::read_link(format!("/proc/{process}/exe")).ok()?, words))
}

pub(crate) fn is_running(process: u32) -> bool {
    threads(process).any(|thread| state(&thread) == Some(State::Running))
}

pub(crate) fn has_ended(process: u32) -> bool {
    Activity::is_known() && !threads(process).any(|thread| state(&thread).is_some())
}

/// Whether `root` or a descendant accepts connections.
pub(crate) fn is_listening(root: u32) -> bool {
    is_listening_on(root, None)
}

/// The same for one TCP port, if it is given.
pub(crate) fn is_listening_on(root: u32, port: Option<u16>) -> bool {
    // For each table: the column that tells a listening socket, its value there, and the inode's column.
    const TABLES: [(&str, usize, &str, usize); 3] =
        [("tcp", 3, "0A", 9), ("tcp6", 3, "0A", 9), ("unix", 3, "00010000", 6)];
    let mut listening = Vec::new();
    for (table, column, value, inode) in TABLES {
        for row in fs::read_to_string(format!("/proc/{root}/net/{table}")).unwrap_or_default().lines() {
            let row: Vec<_> = row.split_whitespace().collect();
            if row.len() > inode
                && row[column] == value
                && port.is_none_or(|it| row[1].ends_with(&format!(":{it:04X}")))
            {
                listening.push(PathBuf::from(format!("socket:[{}]", row[inode])));
            }
        }
    }
    let mut files = processes(&[root]).into_iter().flat_map(|process| entries(process, "fd"));
    files.any(|file| fs::read_link(file).is_ok_and(|target| listening.contains(&target)))
}

fn threads(process: u32) -> impl Iterator<Item = PathBuf> {
    entries(process, "task")
}

fn entries(process: u32, folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(format!("/proc/{process}/{folder}"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// `None` for a thread that has ended, or is a profiler's.
fn state(thread: &Path) -> Option<State> {
    let stat = fs::read(thread.join("stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    match rest.chars().next().filter(|_| !PROFILING.contains(&name))? {
        // `t` is a thread that py-spy holds while it reads the stack.
        'R' | 't' => Some(State::Running),
        'Z' | 'X' => None,
        _ => Some(State::Waiting),
    }
}
