//! One module per command: its arguments, its help and what it does.

mod annotate;
mod bisect;
mod blame;
mod check;
mod completions;
mod convert;
mod delta;
mod filter;
mod graph;
mod hotspots;
mod info;
mod listing;
mod lsp;
mod mcp;
mod neighbours;
mod record;
mod serve;
mod snapshot;

use clap::Subcommand;
use flameline_engine::Relation;

use crate::Result;

#[derive(Subcommand)]
pub enum Command {
    Record(record::Record),
    Blame(blame::Blame),
    Check(check::Check),
    Bisect(bisect::Bisect),
    Svg(graph::Svg),
    Diff(graph::Diff),
    Delta(delta::Delta),
    Hotspots(hotspots::Hotspots),
    /// List the direct callers of a function
    #[command(after_help = "Example:\n  flameline callers cpu.pb.gz runtime.mallocgc")]
    Callers(neighbours::Neighbours),
    /// List what a function calls directly
    #[command(after_help = "Example:\n  flameline callees app.cpuprofile parse --json")]
    Callees(neighbours::Neighbours),
    Filter(filter::Filter),
    Annotate(annotate::Annotate),
    Info(info::Info),
    Convert(convert::Convert),
    Snapshot(snapshot::Snapshot),
    Serve(serve::Serve),
    Lsp(lsp::Lsp),
    Mcp(mcp::Mcp),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Self::Svg(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Delta(command) => command.run(),
            Self::Hotspots(command) => command.run(),
            Self::Callers(command) => command.run(Relation::Callers),
            Self::Callees(command) => command.run(Relation::Callees),
            Self::Filter(command) => command.run(),
            Self::Annotate(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Snapshot(command) => command.run(),
            Self::Blame(command) => command.run(),
            Self::Bisect(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Record(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Lsp(command) => command.run(),
            Self::Mcp(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
