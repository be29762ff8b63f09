//! What source a side belongs to. It outlives the daemon, so that an edited function stays stale.
//!
//! A recording says so itself. For any other profile, the files are kept in the user's state as they were when
//! the two were first seen together.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use flameline_load::Runs;
use flameline_model::Profile;
use flameline_source::{Certainty, Profiled, decode};
use flameline_store::recording::RecordedSource;
use flameline_store::{atomic, user_state};
use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

const FOLDER: &str = "sources";
/// What is used least recently goes once the folder holds this many bytes.
const MOST_BYTES: u64 = 128 << 20;

pub struct Provenance {
    pub profiled: Arc<Profiled>,
    root: PathBuf,
    recording: Option<Arc<RecordedSource>>,
    /// As the disk has it.
    stored: Arc<Mutex<Stored>>,
}

/// Its file is named after the first of its runs.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// The fingerprint of each run that the side had when it was first seen.
    runs: Vec<u64>,
    files: BTreeMap<PathBuf, String>,
}

impl Provenance {
    /// Blocks. `last` stays while it is of the same side, which may have gained runs. A recording's commit is read
    /// with git, so that takes trust.
    pub fn of(side: &Runs, root: &Path, is_trusted: bool, last: Option<&Arc<Self>>) -> Arc<Self> {
        let runs: Vec<u64> = side.profiles().map(fingerprint).collect();
        let root = std::path::absolute(root).unwrap_or_else(|_| root.to_owned());
        let is_of_side = |stored: &Stored| stored.runs.iter().all(|run| runs.contains(run));
        let recording = side.source.clone().filter(|_| is_trusted);
        let is_same = |last: &Self| (&last.root, &last.recording) == (&root, &recording);
        if let Some(last) = last.filter(|last| is_same(last) && is_of_side(&lock(&last.stored))) {
            return last.clone();
        }
        let found = runs.iter().filter_map(|&run| read(&root, run)).find(is_of_side);
        let stored = Arc::new(Mutex::new(found.unwrap_or(Stored { runs, files: BTreeMap::new() })));
        let (earlier, source) = (stored.clone(), recording.clone());
        let profiled = Profiled::with_known(move |path| {
            let recorded = source.as_ref().and_then(|source| as_recorded(source, path));
            let seen = || Some((lock(&earlier).files.get(path)?.clone(), Certainty::FirstSeen));
            recorded.map(|text| (text, Certainty::Recorded)).or_else(seen)
        });
        Arc::new(Self { profiled: Arc::new(profiled), root, recording, stored })
    }

    /// Blocks. Stores the files that have been read, if any is new.
    pub fn remember(&self) -> io::Result<()> {
        let (mut seen, mut stored) = (self.profiled.first_seen(), lock(&self.stored));
        seen.retain(|file| stored.files.get(file.path()).is_none_or(|text| *text != **file.text()));
        if seen.is_empty() {
            return Ok(());
        }
        stored.files.extend(seen.iter().map(|file| (file.path().to_owned(), file.text().to_string())));
        let folder = user_state::folder()?.join(FOLDER);
        fs::create_dir_all(&folder)?;
        make_room(&folder)?;
        let path = folder.join(name(&self.root, stored.runs[0]));
        atomic::write(&path, |out| Ok(serde_json::to_writer(out, &*stored)?)).map_err(io::Error::other)
    }
}

fn lock(stored: &Mutex<Stored>) -> MutexGuard<'_, Stored> {
    stored.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A recording may have been made in another clone, so its paths start at the repository that holds `file` now.
fn as_recorded(recording: &RecordedSource, file: &Path) -> Option<String> {
    let file = fs::canonicalize(file).ok()?;
    let repository = match recording.state.commit {
        Some(_) => file.ancestors().find(|folder| folder.join(".git").exists())?.to_owned(),
        None => fs::canonicalize(&recording.state.root).ok()?,
    };
    let parts: Vec<_> =
        file.strip_prefix(&repository).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    decode(&recording.files(&repository, &[parts.join("/")]).ok()?.pop()??[..]).ok()
}

/// It tells one recording from another, and takes a small part of the time that a hash of the file would.
fn fingerprint(profile: &Profile) -> u64 {
    let mut hasher = FxHasher::default();
    (profile.strings.joined(), profile.stacks.len()).hash(&mut hasher);
    profile.functions.iter().for_each(|function| (function.line, function.col).hash(&mut hasher));
    profile.frames.hash(&mut hasher);
    for thread in &profile.threads {
        thread.stacks.hash(&mut hasher);
        thread
            .columns
            .iter()
            .flat_map(|column| &column.weights)
            .for_each(|it| hasher.write_u64(it.to_bits()));
    }
    hasher.finish()
}

fn name(root: &Path, run: u64) -> String {
    user_state::name_for(&format!("{run} {}", root.display()))
}

fn read(root: &Path, run: u64) -> Option<Stored> {
    let path = user_state::folder().ok()?.join(FOLDER).join(name(root, run));
    let stored: Stored = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
    // If its use cannot be noted, it only goes sooner.
    let _ = File::options().append(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    (!stored.runs.is_empty()).then_some(stored)
}

fn make_room(folder: &Path) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        // A small file takes a whole block.
        Some((metadata.modified().ok()?, metadata.len().max(64 << 10), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(describe).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    let mut bytes = 0;
    for (_, size, path) in files {
        bytes += size;
        if bytes > MOST_BYTES {
            // Another daemon may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}
