//! Problems in `flameline.toml`, each at its line.

use std::collections::HashMap;

use flameline_workspace::settings::{FILE_NAME, Problem};
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, Position, Range, Url};

use crate::daemon::{Folder, State};
use crate::documents::uri_of;

#[derive(Default)]
pub struct Diagnostics {
    published: HashMap<Url, Vec<Diagnostic>>,
}

impl Diagnostics {
    /// The files whose diagnostics differ from the last time, with the new ones.
    pub fn changes(&mut self, state: &State) -> Vec<(Url, Vec<Diagnostic>)> {
        let now: HashMap<_, _> = state.folders.iter().filter_map(of_folder).collect();
        let before = std::mem::replace(&mut self.published, now.clone());
        let mended = before.keys().filter(|uri| !now.contains_key(uri)).map(|uri| (uri.clone(), Vec::new()));
        let changed = self.published.clone().into_iter().filter(|(uri, new)| before.get(uri) != Some(new));
        mended.chain(changed).collect()
    }
}

fn of_folder(folder: &Folder) -> Option<(Url, Vec<Diagnostic>)> {
    // The warnings are of the last good file, so their lines mean nothing in a broken one.
    let diagnostics: Vec<_> = match &folder.problem {
        Some(problem) => vec![diagnostic(problem, DiagnosticSeverity::ERROR)],
        None => folder
            .file
            .warnings
            .iter()
            .map(|problem| diagnostic(problem, DiagnosticSeverity::WARNING))
            .collect(),
    };
    let uri = uri_of(&folder.root.as_ref()?.join(FILE_NAME)).ok()?;
    (!diagnostics.is_empty()).then_some((uri, diagnostics))
}

fn diagnostic(problem: &Problem, severity: DiagnosticSeverity) -> Diagnostic {
    /// LSP's largest number. A client takes it for the end of the line.
    const LINE_END: u32 = i32::MAX as u32;
    let line = problem.line.unwrap_or(1).saturating_sub(1);
    Diagnostic {
        range: Range::new(Position::new(line, 0), Position::new(line, LINE_END)),
        severity: Some(severity),
        source: Some("flameline".to_owned()),
        message: problem.message.clone(),
        ..Diagnostic::default()
    }
}
