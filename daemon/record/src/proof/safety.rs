//! Whether half-undone code could reach real data.

use std::env;
use std::path::{Path, PathBuf};

use crate::ready::Ready;

/// Under the home folder: the caches of the system and of build tools.
const CACHES: &str = ".cache Library/Caches .npm .yarn .pnpm-store .local/share/pnpm .bun .deno .gradle .m2 .cargo .rustup \
    go .config/go .node-gyp";
/// Variables that name such a folder, or a temporary one.
const CACHE_VARIABLES: &str = "TMPDIR XDG_CACHE_HOME XDG_RUNTIME_DIR GRADLE_USER_HOME CARGO_HOME CARGO_TARGET_DIR GOCACHE \
    GOPATH npm_config_cache UV_CACHE_DIR";
const TEMPORARY: [&str; 4] = ["/tmp", "/var/tmp", "/dev/shm", "/dev/pts"];
/// The sockets through which any program asks the system for names, or writes to its log.
const OF_SYSTEM: [&str; 4] = ["/run/systemd/", "/run/nscd/", "/run/dbus/", "/dev/log"];

/// A sentence on why no proof is made unless the user asks for one. It goes by the sides' first runs.
pub(super) fn obstacle(sides: [&Ready; 2]) -> Option<String> {
    let risk = sides.into_iter().rev().find_map(risk)?;
    Some(format!(
        "No edit was undone to prove this, because {risk}. If half-undone code can do no harm there, record with --proof"
    ))
}

fn risk(ready: &Ready) -> Option<String> {
    let Some(footprint) = ready.footprint().filter(|it| !it.is_partial) else {
        return Some("this system does not show which servers and files the command uses".into());
    };
    if let Some(server) =
        footprint.servers.iter().find(|server| !OF_SYSTEM.iter().any(|it| server.contains(it)))
    {
        return Some(format!("the command connects to {server}, which it did not start"));
    }
    let of_home =
        env::home_dir().into_iter().flat_map(|home| CACHES.split_whitespace().map(move |it| home.join(it)));
    let named = CACHE_VARIABLES.split_whitespace().filter_map(|name| ready.side.command.variable(name));
    let folders = of_home.chain(named.map(PathBuf::from)).chain(TEMPORARY.map(PathBuf::from));
    let harmless = Vec::from_iter(folders.filter_map(|folder| dunce::canonicalize(folder).ok()));
    let is_harmless = |path: &Path| {
        ready.side.holds(path)
            || harmless.iter().any(|folder| path.starts_with(folder))
            || path.iter().any(|part| part == "__pycache__" || part == "node_modules")
    };
    let path = footprint.written.iter().find(|path| !is_harmless(path.as_ref()))?;
    Some(format!("the command writes {path}, outside its tree"))
}
