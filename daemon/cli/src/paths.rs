//! Recorded files as paths that a terminal can open.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use flameline_engine::{Checkout, Outcome};

pub struct LocalPaths<'a> {
    checkout: Option<Checkout<'a>>,
    here: Option<PathBuf>,
    known: RefCell<HashMap<String, String>>,
}

impl<'a> LocalPaths<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        Self { checkout: outcome.checkout(), here: std::env::current_dir().ok(), known: RefCell::default() }
    }

    /// Relative, if the file lies under the working directory.
    pub fn of(&self, recorded: &str) -> String {
        self.known.borrow_mut().entry(recorded.to_owned()).or_insert_with(|| self.find(recorded)).clone()
    }

    fn find(&self, recorded: &str) -> String {
        let of_uri =
            || url::Url::parse(recorded).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
        let found = self.checkout.as_ref().and_then(|checkout| checkout.file(recorded));
        let path = found.or_else(of_uri).unwrap_or_else(|| recorded.into());
        let relative = self.here.as_ref().and_then(|here| path.strip_prefix(here).ok());
        relative.unwrap_or(&path).display().to_string()
    }
}
