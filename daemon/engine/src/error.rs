//! Why something could not be done. Callers match on the cause, never on its words.

use std::any::Any;
use std::io;
use std::path::PathBuf;

use flameline_analysis::GateError;
use flameline_blame::NoDiff;
use flameline_blame::hints::NoSource;
use flameline_load::LoadError;
use flameline_load::settings::{FILE_NAME, Problem};
use flameline_render::viewer::ViewError;
use flameline_store::atomic::WriteError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Settings(#[from] Problem),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Compare(#[from] flameline_analysis::Error),
    /// The choice that failed is easy to overlook, since nobody typed it.
    #[error("{cause} ({FILE_NAME} sets `{key}`)")]
    ChosenInFile { cause: flameline_analysis::Error, key: &'static str },
    #[error(transparent)]
    Gate(#[from] GateError),
    #[error(transparent)]
    NoDiff(std::sync::Arc<NoDiff>),
    #[error(transparent)]
    View(#[from] ViewError),
    #[error(transparent)]
    Record(#[from] flameline_record::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Io(#[from] io::Error),

    #[error("--root {}: no such folder", .0.display())]
    NoRoot(PathBuf),
    #[error("no profile was given, and {FILE_NAME} names no `current`; `flameline record` makes one")]
    NoProfile,
    #[error("{0} profiles were given for two sides. For several runs, put a glob in quotes")]
    MoreThanTwo(usize),
    #[error(
        "{0} profiles were given for one; `flameline delta` and `flameline diff` compare two. For several \
         runs, put a glob in quotes"
    )]
    MoreThanOne(usize),
    #[error(
        "{0} is only one side: give a baseline and a current profile, a snapshot, or a file that holds a \
         difference"
    )]
    OneSide(String),
    #[error("{0} is only one side: `previous` needs the language server, which watches the file")]
    PreviousUnwatched(String),
    #[error(
        "{side}: no function's name {} `{wanted}`; {}",
        if *whole { "is" } else { "contains" },
        suggestion(near)
    )]
    NoSuchFunction { side: String, wanted: String, whole: bool, near: Vec<String> },
    #[error("`{name}`{}: {cause}", recorded.as_ref().map(|file| format!(" ({file})")).unwrap_or_default())]
    NoSource { name: String, recorded: Option<String>, cause: NoSource },

    #[error("no comparison has the id `{0}`")]
    UnknownId(String),
    #[error("`{0}` is the id of a folder")]
    IdOfFolder(String),
    #[error("`current` names no profile")]
    EmptySide,
    #[error("`{key}` is not one of {}", known.join(", "))]
    UnknownChoice { key: String, known: Vec<String> },
    #[error("no profile is loaded yet")]
    NotLoaded,
    /// There is no result, because the last load failed.
    #[error(transparent)]
    LastLoad(std::sync::Arc<Self>),
    #[error("the comparison has changed meanwhile; try again")]
    OldGeneration,
    #[error("the comparison has no row {0}")]
    NoSuchRow(u32),
    #[error("there is no baseline to swap with")]
    NothingToSwap,
    #[error("this file holds its own baseline, so there is none to pin")]
    NothingToPin,
    #[error("open a folder first: there is no workspace to keep that in")]
    NoFolder,
    #[error("recording runs the workspace's code, so it needs a trusted workspace")]
    Untrusted,
    #[error("the profile gives no path for this function, so there is none to map")]
    NoRecordedPath,
    #[error("{path} is not inside {}, and nothing outside that folder is read", root.display())]
    OutsideRoot { path: String, root: PathBuf },
    #[error("a bug in Flameline: {0}")]
    Bug(String),
}

impl Error {
    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Self::Bug(cause.unwrap_or("no cause was given").to_owned())
    }

    /// A profile is not there, which is to be expected before the first run.
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Load(error) if error.is_missing())
    }
}

fn suggestion(near: &[String]) -> String {
    match near {
        [] => "`flameline hotspots --top 0` lists names".to_owned(),
        [only] => format!("did you mean `{only}`?"),
        [others @ .., last] => format!("did you mean `{}` or `{last}`?", others.join("`, `")),
    }
}

/// For a program that keeps running. Two threads are plenty, since all real work goes through [`blocking`].
pub fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()
}

/// Starts `work` off the async runtime. A panic in it is an error like any other.
pub fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> impl Future<Output = Result<T>> {
    let task = tokio::task::spawn_blocking(work);
    async {
        task.await.unwrap_or_else(|error| match error.try_into_panic() {
            Ok(panic) => Err(Error::of_panic(&*panic)),
            Err(error) => Err(Error::Io(error.into())),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_own_work_alone() {
        let failed: Result<()> = blocking(|| panic!("index {} is out of range", 7)).await;
        assert_eq!(failed.unwrap_err().to_string(), "a bug in Flameline: index 7 is out of range");
        assert_eq!(blocking(|| Ok(1)).await.unwrap(), 1);
    }
}
