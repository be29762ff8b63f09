//! What the current side last held, for `baseline = "previous"`.
//!
//! Its last two versions are also stored in the user's state folder, so that they outlive the process.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fs, io};

use flameline_analysis::Choices;
use flameline_load::{Runs, Sides, snapshot};
use flameline_store::{atomic, user_state};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::spec::Spec;

const INDEX: &str = "index.json";

/// The copies of a profile that nobody has watched for this long are removed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A load works on a clone, which is thrown away if the files change meanwhile.
#[derive(Clone, Default)]
pub struct History {
    latest: Option<Version>,
    previous: Option<Version>,
    folder: Option<PathBuf>,
    saving: Arc<Mutex<Option<JoinHandle<()>>>>,
}

#[derive(Clone)]
struct Version {
    runs: Runs,
    /// The hash of the runs as they were first read. It names their copy, so two windows can share the folder.
    hash: Arc<OnceLock<String>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    latest: Option<String>,
    previous: Option<String>,
}

impl History {
    /// Takes `runs` as the latest version, and gives the one before. It blocks.
    ///
    /// Files that were only touched are still the same version. So is what a writer leaves on its way to the
    /// next, however long it stalls: half of a file, or a folder with some of its runs replaced.
    pub fn advance(&mut self, spec: &Spec, runs: &Runs) -> Option<Runs> {
        // A version is on the disk before it is shown as a baseline.
        _ = self.saving.lock().take().map(JoinHandle::join);
        let new = Version { runs: runs.clone(), hash: Arc::default() };
        if self.latest.is_none()
            && let Err(cause) = self.restore(spec, &new)
        {
            tracing::warn!("cannot read the stored `previous` baseline: {cause}");
        }
        let before = self.previous.as_ref().map(|version| &version.runs);
        if let Some(latest) = self.latest.replace(new)
            && !latest.runs.same_as(runs)
            && !latest.runs.is_step_between(before, runs)
        {
            self.previous = Some(latest);
        }
        self.previous.as_ref().map(|version| version.runs.clone())
    }

    /// Stores both versions in the background.
    pub fn save(&self) {
        let Some(folder) = self.folder.clone() else { return };
        let versions = [self.latest.clone(), self.previous.clone()];
        let save = move || {
            if let Err(cause) = store(&folder, &versions) {
                tracing::warn!("cannot store the `previous` baseline: {cause}");
            }
        };
        *self.saving.lock() = thread::Builder::new().spawn(save).ok();
    }

    fn restore(&mut self, spec: &Spec, new: &Version) -> io::Result<()> {
        let side: Vec<_> = spec.arguments(&spec.current).collect();
        let key = format!("{side:?} {:?}", spec.choices(None).unit);
        let folder =
            self.folder.insert(user_state::folder()?.join("previous").join(user_state::name_for(&key)));
        let Ok(index) = fs::read(folder.join(INDEX)) else { return Ok(()) };
        let Index { latest, previous } = serde_json::from_slice(&index)?;
        let open = |hash: String| -> io::Result<Version> {
            let current = vec![folder.join(&hash).display().to_string()];
            let copy = Spec { baseline: Vec::new(), current, ..spec.clone() };
            let runs = copy.load(Vec::new(), &Arc::default()).map_err(io::Error::other)?.current;
            Ok(Version { runs, hash: Arc::new(hash.into()) })
        };
        self.previous = previous.map(open).transpose()?;
        // The profiler may have run while nothing watched it.
        if latest.as_deref() != Some(new.hash()?) {
            self.latest = latest.map(open).transpose()?;
        }
        Ok(())
    }
}

impl Version {
    fn hash(&self) -> io::Result<&str> {
        if self.hash.get().is_none() {
            _ = self.hash.set(self.runs.hashes()?.sha256);
        }
        Ok(self.hash.wait())
    }

    /// Gives the name of the copy.
    fn store(&self, folder: &Path) -> io::Result<String> {
        let path = folder.join(self.hash()?);
        if !path.exists() {
            let sides = Sides::new(None, self.runs.clone());
            atomic::write(&path, |out| snapshot::write(out, &sides, &Choices::default()))
                .map_err(io::Error::other)?;
        }
        Ok(self.hash()?.to_owned())
    }
}

fn store(folder: &Path, versions: &[Option<Version>; 2]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let [latest, previous] = versions.each_ref().map(|version| version.as_ref().map(|it| it.store(folder)));
    let index = Index { latest: latest.transpose()?, previous: previous.transpose()? };
    atomic::write(&folder.join(INDEX), |out| Ok(serde_json::to_writer(out, &index)?))
        .map_err(io::Error::other)?;

    let kept = [Some(INDEX), index.latest.as_deref(), index.previous.as_deref()];
    for file in fs::read_dir(folder)?.flatten().filter(|file| !kept.contains(&file.file_name().to_str())) {
        _ = fs::remove_file(file.path());
    }
    for other in fs::read_dir(folder.parent().unwrap_or(folder))?.flatten() {
        if other.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            fs::remove_dir_all(other.path())?;
        }
    }
    Ok(())
}
