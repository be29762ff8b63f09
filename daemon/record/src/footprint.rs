//! What a run touched outside its own processes, which tells whether two sides can run at once.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::command::CommandLine;
use crate::twin::split_option;

/// Paths are absolute and have no links in them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Footprint {
    pub read: BTreeSet<String>,
    /// Read by a compiler or another build tool, which does not show that the code in them ran.
    pub built_from: BTreeSet<String>,
    /// Programs that were started.
    pub ran: BTreeSet<String>,
    /// Written, made, renamed or removed.
    pub written: BTreeSet<String>,
    /// Ports, sockets and keys of shared memory that it listened on or connected to, each as a sentence names it.
    pub endpoints: BTreeSet<String>,
    /// Those that it listened on itself.
    #[serde(skip)]
    pub bound: BTreeSet<String>,
    /// Those that it connected to, and that none of its own processes listened on.
    pub servers: BTreeSet<String>,
    /// Some of its calls could not be read.
    pub is_partial: bool,
    /// Being watched may have made it fail: it started a program that gains privileges, or asked for io_uring.
    pub was_hindered: bool,
}

/// Something that two runs at once would get in each other's way on.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Shared<'a> {
    Endpoint(&'a str),
    /// One run writes it, and the other uses it.
    Path(&'a str),
}

impl Footprint {
    pub fn shared_with<'a>(&'a self, other: &'a Self) -> Option<Shared<'a>> {
        let written_for = |writer: &'a Self, user: &'a Self| {
            writer.written.iter().find(|path| {
                [&user.read, &user.built_from, &user.ran, &user.written].iter().any(|it| it.contains(*path))
            })
        };
        let endpoint = self.endpoints.intersection(&other.endpoints).next().map(|it| Shared::Endpoint(it));
        endpoint
            .or_else(|| Some(Shared::Path(written_for(self, other).or_else(|| written_for(other, self))?)))
    }

    pub fn extend(&mut self, other: Self) {
        self.read.extend(other.read);
        self.built_from.extend(other.built_from);
        self.ran.extend(other.ran);
        self.written.extend(other.written);
        self.endpoints.extend(other.endpoints);
        self.servers.extend(other.servers);
        self.is_partial |= other.is_partial;
        self.was_hindered |= other.was_hindered;
    }
}

/// The files that a run used, as seen from its tree.
#[derive(Clone, Default)]
pub(crate) struct Used {
    /// Read, compiled or started, by their paths from the root.
    pub read: BTreeSet<PathBuf>,
    pub written: BTreeSet<PathBuf>,
    /// The same as `read`, but inside the tree or not, and by their whole paths.
    anywhere: Vec<PathBuf>,
    /// Without a footprint, only the files that the command names are known.
    pub is_complete: bool,
}

impl Used {
    pub fn new(root: &Path, command: &CommandLine, footprint: Option<&Footprint>) -> Self {
        let named = command
            .words
            .iter()
            .filter_map(|it| dunce::canonicalize(command.folder.join(split_option(it).1)).ok());
        let read =
            footprint.iter().flat_map(|it| [&it.read, &it.built_from, &it.ran]).flatten().map(PathBuf::from);
        let written = Vec::from_iter(footprint.iter().flat_map(|it| &it.written).map(PathBuf::from));
        // A database is read through the descriptor that writes it.
        let anywhere = Vec::from_iter(named.chain(read).chain(written.iter().cloned()));
        let within = |paths: &[PathBuf]| {
            paths.iter().filter_map(|it| Some(it.strip_prefix(root).ok()?.to_owned())).collect()
        };
        Self {
            read: within(&anywhere),
            written: within(&written),
            is_complete: footprint.is_some_and(|it| !it.is_partial),
            anywhere,
        }
    }

    /// What it read at or below a path from the root.
    pub fn within<'a>(&'a self, path: &Path) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
        let start = path.to_owned();
        self.read.range(start.clone()..).take_while(move |file| file.starts_with(&start))
    }

    pub fn anywhere(&self) -> impl Iterator<Item = &Path> {
        self.anywhere.iter().map(PathBuf::as_path)
    }
}
