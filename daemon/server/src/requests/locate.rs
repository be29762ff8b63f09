//! `flameline/locate` and `flameline/pickSource`.

use std::path::Path;
use std::sync::Arc;

use flameline_source::{Position, path_map_entry};
use flameline_workspace::annotations::Jump;
use flameline_workspace::settings;

use super::Handle;
use crate::daemon::Daemon;
use crate::documents::{parse_path, uri_of};
use crate::failure::{Failure, Fallible, blocking};
use crate::protocol::{LocateParams, LocateResult, PickSourceParams, SourcePlace};

impl Handle for LocateParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<LocateResult> {
        let outcome = daemon.outcome(&self.id)?;
        let row = outcome.row(self.generation, self.row)?;
        blocking(move || result(outcome.annotations.jump(row))).await
    }
}

impl Handle for PickSourceParams {
    async fn handle(self, daemon: &Arc<Daemon>) -> Fallible<LocateResult> {
        let Self { id, generation, row, uri } = self;
        let locate = || LocateParams { id: id.clone(), generation, row }.handle(daemon);
        let before = locate().await?;
        let Some(recorded) = &before.recorded else {
            let no_path =
                Failure::new("the profile gives no path for this function, so there is none to map");
            return if before.place.is_some() { Ok(before) } else { Err(no_path) };
        };
        daemon.change(|state| -> Fallible<()> {
            let folder = state.folder_mut(&id)?;
            let root = folder.storage()?;
            let (from, to) = path_map_entry(recorded, &parse_path(&uri), root);
            settings::set_path_map_entry(root, &from, &to)?;
            folder.read_settings();
            Ok(())
        })?;
        daemon.read(|state| state.live(&id).map(|live| live.until(|now| !now.is_busy())))?.await;
        locate().await
    }
}

pub fn place(path: &Path, position: Position) -> Fallible<SourcePlace> {
    Ok(SourcePlace { uri: uri_of(path)?.into(), line: position.line, character: position.character })
}

fn result(jump: Jump) -> Fallible<LocateResult> {
    let nothing = LocateResult::default();
    Ok(match jump {
        Jump::Found { path, range } => LocateResult { place: Some(place(&path, range.start)?), ..nothing },
        Jump::NotFound { recorded, tried } => LocateResult { recorded, tried, ..nothing },
        Jump::Ambiguous { recorded, candidates } => {
            let candidates =
                candidates.iter().map(|path| Ok(uri_of(path)?.into())).collect::<Fallible<_>>()?;
            LocateResult { recorded: Some(recorded), candidates, ..nothing }
        }
    })
}
