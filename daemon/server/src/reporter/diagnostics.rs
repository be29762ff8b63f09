//! Problems in `flameline.toml`, each at its line.

use std::collections::HashMap;

use flameline_engine::{Problem, SettingsReport};
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, Position, Range, Url};

use crate::documents::uri_of;

#[derive(Default)]
pub struct Diagnostics {
    published: HashMap<Url, Vec<Diagnostic>>,
}

impl Diagnostics {
    /// The files whose diagnostics differ from the last time, with the new ones.
    pub fn changes(&mut self, reports: &[SettingsReport]) -> Vec<(Url, Vec<Diagnostic>)> {
        let now: HashMap<_, _> = reports.iter().filter_map(of_file).collect();
        let before = std::mem::replace(&mut self.published, now.clone());
        let mended = before.keys().filter(|uri| !now.contains_key(uri)).map(|uri| (uri.clone(), Vec::new()));
        let changed = self.published.clone().into_iter().filter(|(uri, new)| before.get(uri) != Some(new));
        mended.chain(changed).collect()
    }
}

fn of_file(report: &SettingsReport) -> Option<(Url, Vec<Diagnostic>)> {
    // The warnings are of the last good file, so their lines mean nothing in a broken one.
    let diagnostics: Vec<_> = match &report.error {
        Some(problem) => vec![diagnostic(problem, DiagnosticSeverity::ERROR)],
        None => {
            report.warnings.iter().map(|problem| diagnostic(problem, DiagnosticSeverity::WARNING)).collect()
        }
    };
    let uri = uri_of(&report.file).ok()?;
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
