//! Reads a folder's `flameline.toml` again whenever it changes.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Daemon;
use crate::failure::{Fallible, blocking};
use crate::watch::{Survey, Target, Watch};

/// Editors save by removing or emptying the file first. Taking that moment for the new settings would drop
/// the comparison and every override.
const GRACE: Duration = Duration::from_millis(300);

/// Runs until the folder is no longer in the workspace.
pub async fn run(daemon: Arc<Daemon>, folder: String, path: PathBuf) {
    let watch = Arc::new(Watch::new(daemon.shared.watcher.clone()));
    let mut read = None;
    loop {
        let mut survey = look(&watch, &path).await;
        if read.as_ref() != Some(&survey.files) && path.metadata().map_or(true, |file| file.len() == 0) {
            tokio::time::sleep(GRACE).await;
            survey = look(&watch, &path).await;
        }
        let changed = survey.settled && read.as_ref() != Some(&survey.files);
        let updated: Fallible<()> = daemon.change(|state| {
            let folder = state.folder_mut(&folder)?;
            folder.polling.clone_from(&survey.refusal);
            if changed {
                folder.read_settings();
                read = Some(survey.files.clone());
            }
            Ok(())
        });
        if updated.is_err() {
            return;
        }
        watch.due(&survey).await;
    }
}

async fn look(watch: &Arc<Watch>, path: &std::path::Path) -> Survey {
    let (watch, target) = (watch.clone(), Target { path: path.to_owned(), files: vec![path.to_owned()] });
    blocking(move || Ok(watch.survey(&[target]))).await.unwrap_or_default()
}
