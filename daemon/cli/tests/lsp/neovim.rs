//! Headless Neovim, set up with the very lines of docs/editors.md.

use std::path::Path;
use std::process::Command;

use crate::client::{BINARY, eventually};
use crate::project::{BOTH_SIDES, Project, profile};

const MANUAL: &str = include_str!("../../../../docs/editors.md");

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_the_hints_and_their_refresh() {
    let neovim = std::env::var_os("FLAMELINE_NVIM").unwrap_or("nvim".into());
    let (project, home) = (Project::new(BOTH_SIDES), tempfile::tempdir().unwrap());
    let (_, block) = MANUAL.split_once("```lua\n").unwrap();
    project.write(".init.lua", block.split("```").next().unwrap());
    project.write("next.folded", profile(700));

    let inherited = std::env::var_os("PATH").unwrap();
    let path =
        [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&inherited));
    let output = Command::new(neovim)
        .args(["--headless", "--clean", "-n", "-u", ".init.lua", "app.py", "-S"])
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lsp/neovim.lua"))
        .current_dir(project.path(""))
        .env("PATH", std::env::join_paths(path).unwrap())
        .envs(["XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|name| (name, home.path())))
        .output()
        .unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    let expected = ["▲ 67% slower · +200 ms · +20.0 pp", "▲ 2.3× slower · +400 ms · +40.0 pp"];
    assert_eq!(Vec::from_iter(shown.lines()), expected, "{}", String::from_utf8_lossy(&output.stderr));

    #[cfg(target_os = "linux")]
    eventually("the daemon to end with Neovim", || {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        let is_here = |process: std::fs::DirEntry| {
            process.path().join("cwd").read_link().ok() == Some(project.path(""))
        };
        (!processes.any(is_here)).then_some(())
    });
}
