//! The handlers, a file for each request or for a few that belong together.
//!
//! What a handler does before its first `await` happens in the order of the client's messages. Whatever may
//! be slow goes through [`crate::failure::blocking`], on an outcome that cannot change under it.

mod annotations;
pub mod code_lens;
mod export;
mod hinted;
pub mod hover;
pub mod initialize;
pub mod inlay_hint;
mod largest_changes;
mod loads;
mod locate;
mod options;
mod pin;
mod sides;
pub mod synchronize;
mod tabs;
mod view;

use std::sync::Arc;

use crate::daemon::Daemon;
use crate::failure::Fallible;
use crate::protocol::Method;

/// A `flameline/…` request.
pub trait Handle: Method + Send + 'static {
    fn handle(self, daemon: &Arc<Daemon>) -> impl Future<Output = Fallible<Self::Result>> + Send;
}
