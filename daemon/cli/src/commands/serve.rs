//! `flameline serve`.

use std::io::{self, Write};

use clap::Args;
use flameline_engine::Session;
use flameline_http::{Site, Subject, open_in_browser};

use crate::load::Baseline;
use crate::options::TwoSides;
use crate::{Result, terminal};

/// Show a profile or a comparison in the browser, and follow its files as they are rewritten
#[derive(Args)]
#[command(after_help = "\
The first line of standard output is the address. It holds a secret, and works on this machine alone.

Examples:
  flameline serve app.cpuprofile
  flameline serve runs/baseline runs/current
  flameline serve previous cpu.pb.gz --port 7070 --no-open")]
pub struct Serve {
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Do not start a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    sides: TwoSides,
}

impl Serve {
    pub fn run(self) -> Result {
        let runtime = flameline_engine::runtime()?;
        let result = runtime.block_on(self.serve());
        runtime.shutdown_background();
        result
    }

    async fn serve(self) -> Result {
        let (session, id) = Session::of_command(&self.sides.request(Baseline::Optional).0).await?;
        let port = self.port.unwrap_or(0);
        let site = Site::start(Subject { session, id, editor: None }, port).await;
        let site = site.map_err(|cause| format!("cannot listen on port {port}: {cause}"))?;
        writeln!(io::stdout(), "{}", site.url())?;
        if !self.no_open && open_in_browser(site.url()).is_err() {
            terminal::note(&"no browser could be started; open the address yourself");
        }
        terminal::note(&"serving until Ctrl-C");
        std::future::pending().await
    }
}
