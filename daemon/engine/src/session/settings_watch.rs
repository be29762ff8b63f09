//! Watches what decides a folder's sides: `flameline.toml`, and the last recording.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use flameline_load::settings::FILE_NAME;
use flameline_store::recording::DESCRIPTION;

use super::Session;
use super::folder::last_recording;
use crate::error::blocking;
use crate::spec::Spec;
use crate::watch::{Scan, Target, Watch};

/// Editors save by removing or emptying the file first. Taking that moment for the new settings would drop
/// the comparison and every override.
const SAVING_TIME: Duration = Duration::from_millis(300);

impl Session {
    /// Has the folder read its settings again whenever they change, until it has left the workspace.
    pub(super) async fn watch_settings(self: Arc<Self>, folder: String, root: PathBuf) {
        let watch = Arc::new(Watch::new(self.shared.watcher.clone()));
        let file = root.join(FILE_NAME);
        let look = async || -> Scan {
            let spec = self.state.lock().folder(&folder).map(|folder| folder.spec_of_file());
            let watch = watch.clone();
            blocking(move || Ok(watch.scan(&targets(&spec?)))).await.unwrap_or_default()
        };
        let mut read = None;
        loop {
            let mut scan = look().await;
            if read.as_ref() != Some(&scan.files) && file.metadata().map_or(true, |file| file.len() == 0) {
                tokio::time::sleep(SAVING_TIME).await;
                scan = look().await;
            }
            let updated = self.change(|state| {
                let folder = state.folder_mut(&folder).ok()?;
                folder.polling.clone_from(&scan.refusal);
                if scan.settled && read.as_ref() != Some(&scan.files) {
                    folder.read_settings();
                    read = Some(scan.files.clone());
                }
                Some(())
            });
            if updated.is_none() {
                return;
            }
            watch.due(&scan).await;
        }
    }
}

/// The file's own sides matter only beside a recording, to tell which is newer.
fn targets(spec: &Spec) -> Vec<Target> {
    let description = last_recording(&spec.root).join(DESCRIPTION);
    let sides = if description.is_file() { spec.targets() } else { Vec::new() };
    let own = [spec.root.join(FILE_NAME), description].map(|path| Target { files: vec![path.clone()], path });
    own.into_iter().chain(sides).collect()
}
