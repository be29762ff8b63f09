//! A script may set NODE_OPTIONS anew, as Jest's set-up for ES modules does. A stand-in for `node` adds our option
//! again, and then starts the next `node` on the PATH.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// `cases/yarn.cjs` knows the stand-ins by this name.
const FOLDER: &str = "flameline-node";

/// Puts a stand-in first on the command's PATH. It is written below `home`, unless it is there already.
pub(super) fn install(command: &mut Command, home: &Path, option: &str) -> io::Result<()> {
    let given = command.get_envs().find(|(name, _)| *name == "PATH").and_then(|(_, path)| path);
    let path = given.map(ToOwned::to_owned).or_else(|| env::var_os("PATH")).unwrap_or_default();
    // A script that looks for Node must not find one where there is none.
    let Ok(usual) = which::which_in("node", Some(&path), command.get_current_dir().unwrap_or(home)) else {
        return Ok(());
    };
    let folder = home.join(FOLDER);
    if !folder.exists() {
        let usual = usual.to_string_lossy();
        let quoted = |text| shlex::try_quote(text).map_err(io::Error::other);
        let variables = format!("option={}\nusual_node={}", quoted(option)?, quoted(&usual)?);
        fs::create_dir(&folder)?;
        fs::write(folder.join("node"), format!("#!/bin/sh\n{variables}\n{}", include_str!("stand-in.sh")))?;
        fs::set_permissions(folder.join("node"), fs::Permissions::from_mode(0o700))?;
    }
    let folders = [folder].into_iter().chain(env::split_paths(&path));
    command.env("PATH", env::join_paths(folders).map_err(io::Error::other)?);
    Ok(())
}
