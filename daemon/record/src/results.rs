//! The output folder, whose earlier results stay until the new ones are whole.
//!
//! Nothing is ever removed from it but files that a recording wrote.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flameline_model::{Observations, Proofs, Reasons, Work};
use flameline_store::atomic;
use flameline_store::recording::{
    ALLOCATIONS, CASES, CURRENT, DEFAULT_FOLDER, DESCRIPTION, Description, FileState, RecordedRun, SOURCES,
    case_folder, is_first_release_run,
};

use crate::Error;
use crate::error::At;
use crate::lease::{Kind, Lease};

/// Where replaced sides go when they are kept.
const EARLIER: &str = "earlier";
const STAGING: Kind = Kind { prefix: ".recording-", mark: ".gitignore", is_private: false };

pub(crate) struct Results {
    folder: PathBuf,
    sides: Vec<&'static str>,
    /// Inside `folder`, so that publishing is a rename.
    staging: Lease,
    /// Declared last: they can remove folders only once `staging` has gone. The innermost is first.
    created: Vec<RemovedIfEmpty>,
}

/// What becomes of the runs that are replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Earlier {
    Removed,
    SetAside,
}

struct RemovedIfEmpty(PathBuf);

impl Results {
    /// Fails now, and not after minutes of recording, if the sides could not be replaced.
    pub fn prepare(start: &Path, out: Option<&Path>, sides: &[&'static str]) -> Result<Self, Error> {
        let folder = start.join(out.unwrap_or(DEFAULT_FOLDER.as_ref()));
        if folder.is_file() {
            return Err(Error::Refused(format!("{} is a file, and --out names a folder", folder.display())));
        }
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        let created = missing.map(|folder| RemovedIfEmpty(folder.to_owned())).collect();
        match out {
            Some(_) => fs::create_dir_all(&folder).at(&folder)?,
            None => drop(atomic::own_folder(start, DEFAULT_FOLDER)?),
        }
        let staging = Lease::new(&STAGING, &folder)?;
        for side in sides {
            require_only_runs(&folder.join(side))?;
            fs::create_dir(staging.path().join(side)).at(staging.path())?;
        }
        Ok(Self { folder, sides: sides.to_vec(), staging, created })
    }

    /// Where the new sides are until they are published.
    pub fn staging(&self) -> &Path {
        self.staging.path()
    }

    /// Where a side's new runs are until they are published.
    pub fn staged(&self, side: &str) -> PathBuf {
        self.staging.path().join(side)
    }

    /// Writes a side's description and copies, and numbers its runs so that their names sort in order.
    pub fn describe(
        &self,
        side: &str,
        description: &mut Description,
        copies: &BTreeMap<String, Vec<u8>>,
    ) -> Result<(), Error> {
        let (folder, digits) = (self.staged(side), description.runs.len().to_string().len());
        for run in &mut description.runs {
            let extension = run.file.split_once('.').unwrap_or_default().1;
            let name = format!("run-{:0digits$}.{extension}", run.turn + 1);
            fs::rename(folder.join(std::mem::replace(&mut run.file, name)), folder.join(&run.file))
                .at(&folder)?;
        }
        for (name, bytes) in copies {
            let path = folder.join(SOURCES).join(name);
            fs::create_dir_all(folder.join(SOURCES)).and_then(|()| fs::write(&path, bytes)).at(&path)?;
        }
        write_description(&folder, description)
    }

    /// Adds to the current side's description, once that is written, or to that of a case that was recorded `alone`.
    pub fn add_proofs(&self, alone: Option<usize>, proofs: Proofs) -> Result<(), Error> {
        let side = self.staged(CURRENT);
        let folder = alone.map(|number| case_folder(&side, number)).unwrap_or(side);
        amend(&folder, |timed| timed.proofs = Some(proofs))
    }

    /// Adds to the current side's description, once that is written, and to that of its allocations.
    pub fn add_reasons(&self, reasons: Reasons) -> Result<(), Error> {
        let (side, reasons) = (self.staged(CURRENT), Some(Arc::new(reasons)));
        [side.join(ALLOCATIONS), side]
            .iter()
            .try_for_each(|it| amend(it, |timed| timed.reasons.clone_from(&reasons)))
    }

    /// Adds a profile of a side's allocations. They are a recording of their own, of the same source.
    pub fn add_allocations(&self, side: &str, pprof: &[u8], mut run: RecordedRun) -> Result<(), Error> {
        let (outer, folder) = (self.staged(side), self.staged(side).join(ALLOCATIONS));
        let mut description = match Description::read(&folder).at(&folder)? {
            Some(description) => description,
            None => {
                fs::create_dir_all(folder.join(SOURCES)).at(&folder)?;
                for copy in fs::read_dir(outer.join(SOURCES)).into_iter().flatten().flatten() {
                    fs::copy(copy.path(), folder.join(SOURCES).join(copy.file_name())).at(copy.path())?;
                }
                let outer = Description::read(&outer).at(&outer)?.expect("the side has been described");
                // It has no timed runs, but the reasons are kept beside those.
                let timed = Some(Arc::new(Observations::new(Work::Fixed, Vec::new())));
                Description { runs: Vec::new(), timed, warnings: Vec::new(), ..outer }
            }
        };
        (run.file, run.bytes) = (format!("run-{}.pb.gz", run.turn + 1), pprof.len() as u64);
        fs::write(folder.join(&run.file), pprof).at(&folder)?;
        description.runs.push(run);
        write_description(&folder, &description)
    }

    /// Replaces every side, or none. Gives the folder of what was set aside, if anything was.
    pub fn publish(self, earlier: Earlier) -> Result<Option<PathBuf>, Error> {
        // Unlike `staging`, it is never removed whole.
        let replaced =
            tempfile::Builder::new().prefix(".replaced-").tempdir_in(&self.folder).at(&self.folder)?;
        let replaced = RemovedIfEmpty(replaced.keep());
        let mut moves = Vec::new();
        for side in &self.sides {
            let place = self.folder.join(side);
            if place.symlink_metadata().is_ok() {
                moves.push((place.clone(), replaced.0.join(side)));
            }
            moves.push((self.staged(side), place));
        }
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(cause) = fs::rename(from, to) {
                for (from, to) in moves[..done].iter().rev() {
                    let _ = fs::rename(to, from);
                }
                return Err(cause).at(from);
            }
        }
        if !self.created.is_empty() {
            // A folder of our own making stays out of `git status`.
            let _ = fs::write(self.folder.join(".gitignore"), "*\n");
        }
        for side in &self.sides {
            clear(&replaced.0.join(side), &self.folder.join(side), earlier);
        }
        match fs::read_dir(&replaced.0).at(&replaced.0)?.next() {
            Some(_) => self.set_aside(&replaced.0).map(Some),
            None => Ok(None),
        }
    }

    fn set_aside(&self, replaced: &Path) -> Result<PathBuf, Error> {
        let earlier = atomic::own_folder(&self.folder, EARLIER)?;
        let mut places = (1..).map(|number| earlier.join(number.to_string()));
        let place = places.find(|place| place.symlink_metadata().is_err()).expect("numbers do not run out");
        fs::rename(replaced, &place).at(&place)?;
        Ok(if place.join(CURRENT).exists() { place.join(CURRENT) } else { place })
    }
}

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

/// Empties a replaced side. What was put there during the recording moves on to the `new` side, unless its name
/// is taken there. Whatever cannot be moved or removed stays, to be set aside.
fn clear(old: &Path, new: &Path, earlier: Earlier) {
    if old.is_symlink() {
        return;
    }
    let Ok(Contents { recorded, folders, others }) = Contents::of(old) else { return };
    for name in others.iter().filter(|name| new.join(name).symlink_metadata().is_err()) {
        let _ = fs::rename(old.join(name), new.join(name));
    }
    for file in recorded.iter().filter(|_| earlier == Earlier::Removed) {
        let _ = fs::remove_file(file);
    }
    for folder in folders {
        let _ = fs::remove_dir(folder);
    }
}

/// With `-o .`, a folder named `current` may well be the user's own.
fn require_only_runs(side: &Path) -> Result<(), Error> {
    let refusal = |fault: String| {
        let advice = "move that away or choose another --out";
        Err(Error::Refused(format!("{} would be replaced, but {fault}; {advice}", side.display())))
    };
    match side.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(found) if !found.is_dir() => refusal("it is a file or a link".into()),
        Ok(_) => match Contents::of(side)?.others.iter().find(|name| *name != ".DS_Store") {
            Some(name) => refusal(format!("holds `{}`, which is not a recorded run", name.display())),
            None => Ok(()),
        },
    }
}

/// A side's folder, parted into the files that a recording wrote and the names of all else.
struct Contents {
    recorded: Vec<PathBuf>,
    /// Those that hold the recorded files, the innermost first.
    folders: Vec<PathBuf>,
    others: Vec<OsString>,
}

impl Contents {
    fn of(side: &Path) -> Result<Self, Error> {
        let description = Description::read(side).at(side)?;
        let (mut recorded, mut folders, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for entry in fs::read_dir(side).at(side)? {
            let entry = entry.at(side)?;
            let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type().at(side)?);
            match &description {
                None if kind.is_file() && is_first_release_run(&name.to_string_lossy()) => {
                    recorded.push(path)
                }
                Some(it) if kind.is_file() && (name == DESCRIPTION || it.run(&path).is_some()) => {
                    recorded.push(path)
                }
                Some(it) if kind.is_dir() && name == SOURCES => {
                    let copies = fs::read_dir(&path).at(&path)?.flatten();
                    let is_listed = |copy: &fs::DirEntry| {
                        let state = FileState::Copied(copy.file_name().to_string_lossy().into_owned());
                        it.source.files.values().any(|listed| *listed == state)
                    };
                    recorded.extend(copies.filter(is_listed).map(|copy| copy.path()));
                }
                Some(_) if kind.is_dir() && name == CASES => {
                    let cases = fs::read_dir(&path).at(&path)?.flatten();
                    for case in cases.filter(|case| case.file_type().is_ok_and(|kind| kind.is_dir())) {
                        let inner = Self::of(&case.path())?;
                        recorded.extend(inner.recorded);
                        folders.extend(inner.folders);
                    }
                }
                Some(_) if kind.is_dir() && name == ALLOCATIONS => {
                    let inner = Self::of(&path)?;
                    recorded.extend(inner.recorded);
                    folders.extend(inner.folders);
                }
                _ => others.push(name),
            }
        }
        folders.extend([side.join(SOURCES), side.join(CASES), side.to_owned()]);
        Ok(Self { recorded, folders, others })
    }
}

fn amend(folder: &Path, change: impl FnOnce(&mut Observations)) -> Result<(), Error> {
    let Some(mut description) = Description::read(folder).at(folder)? else { return Ok(()) };
    if let Some(timed) = &mut description.timed {
        change(Arc::make_mut(timed));
    }
    write_description(folder, &description)
}

fn write_description(folder: &Path, description: &Description) -> Result<(), Error> {
    let path = folder.join(DESCRIPTION);
    fs::write(&path, serde_json::to_vec_pretty(description).at(&path)?).at(&path)
}
