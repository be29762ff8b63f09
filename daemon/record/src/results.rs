//! The output folder, whose earlier results stay until the new ones are whole.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::Error;
use crate::error::At;

const RUN_PREFIX: &str = "run-";

pub(crate) struct Results {
    folder: PathBuf,
    sides: Vec<&'static str>,
    /// Inside `folder`, so that publishing is a rename.
    staging: TempDir,
    /// Declared last: it can remove the folder only once `staging` has gone.
    created: Option<RemovedIfEmpty>,
}

struct RemovedIfEmpty(PathBuf);

impl Results {
    /// Fails now, and not after minutes of recording, if the sides could not be replaced.
    pub fn prepare(folder: &Path, sides: &[&'static str]) -> Result<Self, Error> {
        if folder.is_file() {
            return Err(Error::Refused(format!("{} is a file, and --out names a folder", folder.display())));
        }
        let created = (!folder.exists()).then(|| RemovedIfEmpty(folder.to_owned()));
        fs::create_dir_all(folder).at(folder)?;
        let staging = tempfile::Builder::new().prefix(".recording-").tempdir_in(folder).at(folder)?;
        for side in sides {
            require_only_runs(&folder.join(side))?;
            fs::create_dir(staging.path().join(side)).at(staging.path())?;
        }
        Ok(Self { folder: folder.to_owned(), sides: sides.to_vec(), staging, created })
    }

    /// Where to write a run, numbered so that names sort in order.
    pub fn path(&self, side: &str, run: usize, runs: usize, extension: &str) -> PathBuf {
        let digits = runs.to_string().len();
        self.staging.path().join(side).join(format!("{RUN_PREFIX}{run:0digits$}.{extension}"))
    }

    /// Replaces every side, or none.
    pub fn publish(self) -> Result<(), Error> {
        let mut moves = Vec::new();
        for side in &self.sides {
            let place = self.folder.join(side);
            if place.exists() {
                moves.push((place.clone(), self.staging.path().join(format!("earlier-{side}"))));
            }
            moves.push((self.staging.path().join(side), place));
        }
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(cause) = fs::rename(from, to) {
                for (from, to) in moves[..done].iter().rev() {
                    let _ = fs::rename(to, from);
                }
                return Err(cause).at(from);
            }
        }
        if self.created.is_some() {
            // A folder of our own making stays out of `git status`.
            fs::write(self.folder.join(".gitignore"), "*\n").at(&self.folder)?;
        }
        Ok(())
    }
}

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

/// With `-o .`, a folder named `current` may well be the user's own.
fn require_only_runs(side: &Path) -> Result<(), Error> {
    if !side.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(side).at(side)? {
        let entry = entry.at(side)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.path().is_file() || !(name.starts_with(RUN_PREFIX) || name == ".DS_Store") {
            return Err(Error::Refused(format!(
                "{} would be replaced, but holds `{name}`, which is not a recorded run; \
                 move that away or choose another --out",
                side.display()
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn staged(folder: &Path, runs: usize) -> Results {
        let results = Results::prepare(folder, &["current"]).unwrap();
        (1..=runs).for_each(|run| fs::write(results.path("current", run, runs, "txt"), "a 1").unwrap());
        results
    }

    #[test]
    fn only_publishing_replaces_earlier_runs() {
        let root = tempfile::tempdir().unwrap();
        let out = root.path().join("out");
        drop(staged(&out, 2));
        assert!(!out.exists());

        staged(&out, 2).publish().unwrap();
        drop(staged(&out, 1));
        assert_eq!(names(&out), [".gitignore", "current"]);
        assert_eq!(names(&out.join("current")), ["run-1.txt", "run-2.txt"]);

        staged(&out, 1).publish().unwrap();
        assert_eq!(names(&out.join("current")), ["run-1.txt"]);
    }

    #[test]
    fn a_folder_of_other_files_is_never_replaced() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("current")).unwrap();
        fs::write(root.path().join("current/main.c"), "").unwrap();
        let error = Results::prepare(root.path(), &["current"]).err().unwrap();
        assert!(error.to_string().contains("`main.c`"), "{error}");
        assert_eq!(names(root.path()), ["current"]);
    }
}
