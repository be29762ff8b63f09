//! Asking git.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

/// Git in `folder`. It fetches nothing, and starts no program that a repository's settings name as its monitor.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).env("GIT_NO_LAZY_FETCH", "1").args(["-c", "core.fsmonitor=false"]);
    // Inside a git hook these point at the user's own index, which a checkout would then overwrite.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

/// Runs a short command to its end, and gives its output. The error is what git said.
pub fn ask(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    let mut command = command(folder);
    // A second Ctrl-C must not stop a recording's cleaning up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let output = command
        .args(arguments)
        .output()
        .map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

/// The paths that a command lists under `-z`.
pub fn list(folder: &Path, arguments: &[&str]) -> io::Result<Vec<String>> {
    Ok(ask(folder, arguments)?.split_terminator('\0').map(str::to_owned).collect())
}

/// The full hash of a revision.
pub fn commit(folder: &Path, revision: &str) -> io::Result<String> {
    let hash = ask(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
    hash.map(|hash| hash.trim().to_owned()).map_err(|_| {
        io::Error::other(format!(
            "`{revision}` is not a commit of the repository at {}; in a shallow clone, fetch it first",
            folder.display()
        ))
    })
}

/// The tracked files that may differ between the working tree and any of `commits`, by path from the repository's root.
///
/// It goes by their contents, since in a copied checkout every date is new. Unlike `git diff`, it never rewrites the index.
pub fn changed_since(folder: &Path, commits: &[&str]) -> io::Result<BTreeSet<String>> {
    let options = ["-z", "--no-renames", "--ignore-submodules"];
    let status = ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"];
    let edited = list(folder, &[&status[..], &options].concat())?;
    let mut paths = BTreeSet::from_iter(edited.iter().filter_map(|entry| Some(entry.get(3..)?.to_owned())));
    for commit in commits {
        let between = ["diff-tree", "-r", "--name-only", &self::commit(folder, commit)?, "HEAD"];
        paths.extend(list(folder, &[&between[..], &options].concat())?);
    }
    Ok(paths)
}

/// Each of `paths`, which start at the repository's root, as a commit has it.
pub fn files(folder: &Path, commit: &str, paths: &[String]) -> io::Result<Vec<Option<Vec<u8>>>> {
    let mut git = command(folder);
    let mut git = git
        .args(["cat-file", "--batch"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (mut input, output) = git.stdin.take().zip(git.stdout.take()).expect("both are piped");
    let mut output = BufReader::new(output);
    // Git answers each line before it reads the next.
    let read = |path: &String| {
        writeln!(input, "{commit}:{}", path.replace('\n', "?"))?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let words: Vec<&str> = header.split_whitespace().collect();
        let (&[_, kind, _], Some(Ok(size))) = (&words[..], words.last().map(|size| size.parse::<usize>()))
        else {
            return Ok(None);
        };
        let mut bytes = vec![0; size + 1];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok((kind == "blob").then_some(bytes))
    };
    let files = paths.iter().map(read).collect();
    drop(input);
    git.wait()?;
    files
}
