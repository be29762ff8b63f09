//! Learns a run's [`Footprint`] from its system calls, through seccomp's notifications. It needs no privilege.
//!
//! The kernel holds each call that names a file or an address until we have read its arguments, and then lets it go
//! on unchanged. This is no sandbox: it only has to see what an ordinary program does.
#![expect(unsafe_code, reason = "no library without a C dependency offers seccomp's notifications")]

use std::collections::HashSet;
use std::ffi::{OsStr, c_int, c_long};
use std::fs::{self, File};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::activity;
use crate::footprint::Footprint;
use crate::scaffolding::is_build_tool;

/// The kernel's number for this program's kind of system calls.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
const NAME_SERVICE: u16 = 53;
/// What is here belongs to each process alone, or keeps no state.
const UNSHARED: [&str; 13] = [
    "/proc",
    "/sys",
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/fd",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
];

/// Which arguments of a call hold a path: the descriptor of the folder that it starts in, if any, and its text.
#[derive(Clone, Copy)]
struct Named(Option<usize>, usize);

#[derive(Clone, Copy)]
enum Call {
    /// With the argument that holds its flags.
    Open(Named, usize),
    /// The same, where that argument points to the flags.
    OpenHow(Named, usize),
    Write(Named),
    Rename(Named, Named),
    MakeFolder(Named),
    Run(Named),
    /// Its second argument points to the address, and the next has its length.
    Bind,
    /// The same, with the argument that points to the address.
    Connect(usize),
    /// System V's shared memory, semaphores and queues.
    Key,
    /// Its requests bypass system calls. Programs are used to its absence, since containers forbid it.
    Ring,
}

const CALLS: &[(c_long, Call)] = &[
    (libc::SYS_openat, Call::Open(Named(Some(0), 1), 2)),
    (libc::SYS_openat2, Call::OpenHow(Named(Some(0), 1), 2)),
    (libc::SYS_unlinkat, Call::Write(Named(Some(0), 1))),
    (libc::SYS_mknodat, Call::Write(Named(Some(0), 1))),
    (libc::SYS_symlinkat, Call::Write(Named(Some(1), 2))),
    (libc::SYS_linkat, Call::Write(Named(Some(2), 3))),
    (libc::SYS_truncate, Call::Write(Named(None, 0))),
    (RENAMEAT, Call::Rename(Named(Some(0), 1), Named(Some(2), 3))),
    (libc::SYS_renameat2, Call::Rename(Named(Some(0), 1), Named(Some(2), 3))),
    (libc::SYS_mkdirat, Call::MakeFolder(Named(Some(0), 1))),
    (libc::SYS_execve, Call::Run(Named(None, 0))),
    (libc::SYS_execveat, Call::Run(Named(Some(0), 1))),
    (libc::SYS_bind, Call::Bind),
    (libc::SYS_connect, Call::Connect(1)),
    (libc::SYS_sendto, Call::Connect(4)),
    (libc::SYS_shmget, Call::Key),
    (libc::SYS_semget, Call::Key),
    (libc::SYS_msgget, Call::Key),
    (libc::SYS_io_uring_setup, Call::Ring),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, Call::Open(Named(None, 0), 1)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_creat, Call::Write(Named(None, 0))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, Call::Write(Named(None, 0))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rmdir, Call::Write(Named(None, 0))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_symlink, Call::Write(Named(None, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_link, Call::Write(Named(None, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, Call::Rename(Named(None, 0), Named(None, 1))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, Call::MakeFolder(Named(None, 0))),
];
/// The `libc` crate lacks it on some Arm targets.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// From now on, the calls of this thread and of what it starts wait for [`serve`]. Fails where the system has no
/// notifications, or another program already listens for them.
pub(super) fn listen() -> io::Result<OwnedFd> {
    // Before Linux 5.5 a call could not be let go on.
    let release = rustix::system::uname().release().to_string_lossy().into_owned();
    let version: Vec<u32> = release.split('.').take(2).filter_map(|number| number.parse().ok()).collect();
    if version < vec![5, 5] {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let filter = filter();
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
    let install = || {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // SAFETY: `program` points to a filter that outlives the call, and the kernel only reads it.
        match unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
        } {
            // SAFETY: the call has given us a new descriptor, which nothing else owns.
            listener @ 0.. => Ok(unsafe { OwnedFd::from_raw_fd(listener as c_int) }),
            _ => Err(io::Error::last_os_error()),
        }
    };
    install().or_else(|_| {
        rustix::thread::set_no_new_privs(true)?;
        install()
    })
}

/// Notes each call and lets it go on. It returns only if the listener breaks.
pub(super) fn serve(listener: &OwnedFd, footprint: &Mutex<Footprint>) {
    let mut seen = HashSet::new();
    loop {
        // SAFETY: all zeros are a valid value of this plain struct, and the kernel asks for them.
        let mut request: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request is of the type that this ioctl writes.
        if unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut request) } != 0
        {
            match io::Error::last_os_error().raw_os_error() {
                Some(libc::EINTR | libc::ENOENT) => continue,
                _ => return,
            }
        }
        let call = CALLS.iter().find(|(number, _)| *number == c_long::from(request.data.nr));
        let call = call.filter(|_| request.data.arch == ARCHITECTURE).map(|&(_, call)| call);
        let caller = Caller { id: request.pid, arguments: request.data.args };
        let mut footprint = footprint.lock().unwrap_or_else(PoisonError::into_inner);
        let noted = call.map(|call| caller.note(call, &mut footprint, &mut seen));
        // A call with a bad pointer or descriptor fails by itself, and so does that of a thread which has ended.
        footprint.is_partial |=
            noted.is_none_or(|noted| noted.is_err_and(|it| it.kind() == io::ErrorKind::PermissionDenied));
        let (error, flags) = match call {
            Some(Call::Ring) => (-libc::ENOSYS, 0),
            _ => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        };
        let response = libc::seccomp_notif_resp { id: request.id, val: 0, error, flags };
        // SAFETY: the response is of the type that this ioctl reads. It fails if the caller has gone, which is fine.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
    }
}

/// A classic BPF program that asks us about each of [`CALLS`], and about every call of another architecture.
fn filter() -> Vec<libc::sock_filter> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};

    let step = |code: u32, k: u32, jt: u8, jf: u8| libc::sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let skip_if = |value: u32, equal: u8, other: u8| step(BPF_JMP | BPF_JEQ | BPF_K, value, equal, other);
    let [ask, allow] =
        [libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_RET_ALLOW].map(|it| step(BPF_RET | BPF_K, it, 0, 0));
    let [architecture, number, arguments] = {
        use {libc::seccomp_data, std::mem::offset_of};
        [offset_of!(seccomp_data, arch), offset_of!(seccomp_data, nr), offset_of!(seccomp_data, args)]
    };
    let mut filter = vec![load(architecture), skip_if(ARCHITECTURE, 1, 0), ask, load(number)];
    // `send` is a `sendto` whose address has no length, and far too frequent to ask about.
    filter.extend([
        skip_if(libc::SYS_sendto as u32, 0, 4),
        load(arguments + 5 * 8),
        skip_if(0, 1, 0),
        ask,
        allow,
    ]);
    filter.extend(CALLS.iter().flat_map(|&(number, _)| [skip_if(number as u32, 0, 1), ask]));
    filter.push(allow);
    filter
}

/// A thread that waits in a call.
struct Caller {
    id: u32,
    arguments: [u64; 6],
}

impl Caller {
    /// `seen` holds the paths that were read before, as they were spelled, and whether by a build tool.
    fn note(
        &self,
        call: Call,
        footprint: &mut Footprint,
        seen: &mut HashSet<(PathBuf, bool)>,
    ) -> io::Result<()> {
        let mut open = |named: Named, flags: c_int| -> io::Result<()> {
            let Some(path) = self.path(named)?.filter(|_| flags & libc::O_DIRECTORY == 0) else {
                return Ok(());
            };
            if flags & (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) != 0 {
                footprint.written.insert(real(&path).unwrap_or_else(|| entry(&path)));
                return Ok(());
            }
            let is_building = is_build_tool(&fs::read_link(format!("/proc/{}/exe", self.id))?);
            let key = (path, is_building);
            if !seen.contains(&key)
                && let Some(real) = real(&key.0)
            {
                if is_building { &mut footprint.built_from } else { &mut footprint.read }.insert(real);
                seen.insert(key);
            }
            Ok(())
        };
        match call {
            Call::Open(named, flags) => open(named, self.arguments[flags] as c_int)?,
            Call::OpenHow(named, how) => {
                let flags = self.bytes(how, 8)?.try_into().map_or(0, u64::from_ne_bytes);
                open(named, flags as c_int)?
            }
            Call::Write(named) => footprint.written.extend(self.path(named)?.as_deref().map(entry)),
            Call::Rename(from, to) => footprint
                .written
                .extend([self.path(from)?, self.path(to)?].iter().flatten().map(|it| entry(it))),
            Call::MakeFolder(named) => {
                footprint.written.extend(self.path(named)?.filter(|it| !it.exists()).as_deref().map(entry))
            }
            Call::Run(named) => {
                let program = self.path(named)?.as_deref().and_then(real);
                let gains = |path: &String| {
                    fs::metadata(path).is_ok_and(|it| it.mode() & (libc::S_ISUID | libc::S_ISGID) != 0)
                };
                footprint.was_hindered |= program.as_ref().is_some_and(gains);
                footprint.ran.extend(program);
            }
            Call::Bind => {
                // A client may have tried the address until its own server was up.
                let own = self.endpoint(1)?;
                footprint.servers.retain(|server| Some(server) != own.as_ref());
                footprint.bound.extend(own.clone());
                footprint.endpoints.extend(own);
            }
            Call::Connect(at) => {
                let Some(endpoint) = self.endpoint(at)? else { return Ok(()) };
                let is_own = |port: u16| activity::is_listening_on(std::process::id(), Some(port));
                match self.socket_address(at)? {
                    // A name is looked up for many reasons, and that changes nothing.
                    Some(address) if address.port() == NAME_SERVICE => {}
                    Some(address) if !address.ip().is_loopback() && !address.ip().is_unspecified() => {
                        footprint.servers.insert(address.to_string());
                    }
                    _ if footprint.bound.contains(&endpoint) || footprint.servers.contains(&endpoint) => {}
                    Some(address) if is_own(address.port()) => _ = footprint.bound.insert(endpoint.clone()),
                    _ => _ = footprint.servers.insert(endpoint.clone()),
                }
                footprint.endpoints.insert(endpoint);
            }
            Call::Key if self.arguments[0] as c_int == libc::IPC_PRIVATE => {}
            Call::Key => footprint.endpoints.extend([format!("the IPC key {:#x}", self.arguments[0] as u32)]),
            Call::Ring => footprint.was_hindered = true,
        }
        Ok(())
    }

    /// `None` for a path that runs cannot share.
    fn path(&self, Named(folder, text): Named) -> io::Result<Option<PathBuf>> {
        let bytes = self.bytes(text, libc::PATH_MAX as usize)?;
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        let path = self.absolute(folder.map(|at| self.arguments[at] as c_int), text)?;
        Ok(Some(path).filter(|path| !UNSHARED.iter().any(|folder| path.starts_with(folder))))
    }

    fn absolute(&self, folder: Option<c_int>, text: &[u8]) -> io::Result<PathBuf> {
        let path = Path::new(OsStr::from_bytes(text));
        let start = match folder.filter(|&folder| folder != libc::AT_FDCWD) {
            _ if path.is_absolute() => return Ok(path.to_owned()),
            Some(descriptor) => format!("/proc/{}/fd/{descriptor}", self.id),
            None => format!("/proc/{}/cwd", self.id),
        };
        Ok(fs::read_link(start)?.join(path))
    }

    /// `None` where the system picks the port, or there is no such socket.
    fn endpoint(&self, at: usize) -> io::Result<Option<String>> {
        let address = self.bytes(at, (self.arguments[at + 1] as u32).min(128) as usize)?;
        let Some((family, rest)) = address.split_first_chunk() else { return Ok(None) };
        Ok(match (c_int::from(u16::from_ne_bytes(*family)), rest) {
            (libc::AF_INET | libc::AF_INET6, [0, 0, ..]) => None,
            (libc::AF_INET | libc::AF_INET6, &[high, low, ..]) => {
                Some(format!("port {}", u16::from_be_bytes([high, low])))
            }
            (libc::AF_UNIX, [0, name @ ..]) => Some(format!("the socket @{}", String::from_utf8_lossy(name))),
            (libc::AF_UNIX, [_, ..]) => {
                let path = self.absolute(None, rest.split(|&byte| byte == 0).next().unwrap_or_default())?;
                // The C library tries the name service's socket, whether or not it has one.
                let may_exist = path.exists()
                    || (path.parent().is_some_and(Path::exists) && !path.ends_with("nscd/socket"));
                may_exist.then(|| format!("the socket {}", entry(&path)))
            }
            _ => None,
        })
    }

    /// `None` for any other family than the internet's.
    fn socket_address(&self, at: usize) -> io::Result<Option<SocketAddr>> {
        let address = self.bytes(at, (self.arguments[at + 1] as u32).min(128) as usize)?;
        let Some((&[first, second, high, low], rest)) = address.split_first_chunk() else { return Ok(None) };
        let host = match c_int::from(u16::from_ne_bytes([first, second])) {
            libc::AF_INET => rest.first_chunk::<4>().copied().map(IpAddr::from),
            libc::AF_INET6 => rest.get(4..).and_then(<[u8]>::first_chunk::<16>).copied().map(IpAddr::from),
            _ => None,
        };
        Ok(host.map(|host| SocketAddr::new(host.to_canonical(), u16::from_be_bytes([high, low]))))
    }

    /// At most `length` bytes of the caller's memory, from where an argument points.
    fn bytes(&self, argument: usize, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let read =
            File::open(format!("/proc/{}/mem", self.id))?.read_at(&mut bytes, self.arguments[argument])?;
        bytes.truncate(read);
        Ok(bytes)
    }
}

/// Where a path leads, if anywhere.
fn real(path: &Path) -> Option<String> {
    Some(path.canonicalize().ok()?.to_string_lossy().into_owned())
}

/// The entry that a path names in its real folder. The entry itself may be a link, or not be there yet.
fn entry(path: &Path) -> String {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    let real = folder.zip(path.file_name()).map(|(folder, name)| folder.join(name));
    real.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}
