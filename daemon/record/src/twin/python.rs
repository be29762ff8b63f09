//! A checkout's own Python environments.
//!
//! An environment is too large to copy, and cannot be moved. So the checkout gets an empty one that imports from the
//! user's. What is installed there comes first, and leaves the user's alone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::Commands;
use super::copy::link;
use super::manifests::{Manifest, PYTHON_PROJECT_FILES};
use crate::command::{CommandLine, program_name};
use crate::error::{At, Error};
use crate::worktree::Worktree;

const LARGEST_SCRIPT: u64 = 64 * 1024;
/// These keep a project's environment in a folder of their own, and find it by the project's path.
const KEEPERS: [(&str, &[&str]); 2] = [("poetry", &["env", "info", "--path"]), ("pipenv", &["--venv"])];
/// Python runs this line of a `.pth` file as it starts, unless it is in a virtual environment.
const PIP_INSTALLS_HERE: &str = "import os, sys; any(os.path.basename(word).startswith('pip') \
    for word in getattr(sys, 'orig_argv', sys.argv)[:3]) and os.environ.setdefault('PIP_USER', '1')\n";

/// Those beside the environments in the working tree, which have the same place in the checkout.
#[derive(Default)]
pub(super) struct Environments {
    /// Each of the user's, with the checkout's.
    mirrors: Vec<(PathBuf, PathBuf)>,
    /// The one that Poetry or Pipenv keeps, and the checkout's for it.
    pub kept: Option<[PathBuf; 2]>,
    /// For a Python in no virtual environment, such as the system's or conda's: its folder for the user's own packages.
    pub user_base: Option<PathBuf>,
}

impl Environments {
    pub fn new(
        worktree: &Worktree,
        changed: &[String],
        Commands { command, build }: &Commands,
        scratch: &Path,
    ) -> Result<Self, Error> {
        let (root, mut environments) = (&worktree.repository.root, Self::default());
        let text = format!("{} {}", command.text(), build.as_deref().unwrap_or_default());
        let mut folders = command.folder.ancestors().take_while(|folder| folder.starts_with(root));
        let is_python = ["pip", "python"].iter().any(|word| text.contains(word))
            || folders.any(|folder| PYTHON_PROJECT_FILES.iter().any(|name| folder.join(name).exists()));
        if !is_python || !cfg!(unix) {
            return Ok(environments);
        }

        let ask = |(tool, question): &(&str, &[&str])| {
            answer(command, words(&text).find(|word| program_name(word) == *tool)?.as_ref(), question)
                .map(PathBuf::from)
        };
        let kept = KEEPERS.iter().find_map(ask);
        let variables = env::vars_os().map(|(_, value)| value).chain(command.env.values().cloned());
        let listed = variables
            .flat_map(|value| Vec::from_iter(env::split_paths(&value)))
            .filter(|it| it.is_absolute());
        let typed = words(&text).filter(|word| word.contains('/')).map(|word| typed_path(word, command));
        for path in typed.chain(listed).chain(kept.clone()) {
            let found =
                path.ancestors().find(|it| is_environment(it)).and_then(|it| dunce::canonicalize(it).ok());
            let is_new = |users: &PathBuf| environments.mirrors.iter().all(|(known, _)| known != users);
            let is_in_checkout =
                |users: &Path| worktree.counterpart(users).is_some_and(|it| is_environment(&it));
            // The repository may itself lie in an environment.
            if let Some(users) = found.filter(|it| !is_in_checkout(it) && !root.starts_with(it) && is_new(it))
            {
                let own = scratch.join(format!("environment-{}", environments.mirrors.len()));
                mirror(&users, &own).at(&users)?;
                environments.mirrors.push((users, own));
            }
        }
        environments.kept = kept.and_then(|users| Some([users.clone(), environments.counterpart(&users)?]));
        // It makes each start of Python a little slower, so it is left out where nothing can be installed.
        let is_listed = |path: &String| Manifest::changed(path.as_ref(), [&worktree.root, root]).is_some();
        if build.is_some() || !command.program_name().starts_with("python") || changed.iter().any(is_listed) {
            environments.user_base = user_base(command, scratch)?;
        }
        Ok(environments)
    }

    /// The checkout's place for a path in one of the user's environments.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let folder =
            path.ancestors().find(|it| it.is_absolute() && !self.mirrors.is_empty() && is_environment(it))?;
        let real = dunce::canonicalize(folder).ok()?;
        let (_, own) = self.mirrors.iter().find(|(users, _)| *users == real)?;
        Some(own.join(path.strip_prefix(folder).ok()?).components().collect())
    }

    /// Shell text that was typed beside `command`, with the checkout's environments in place of the user's.
    pub fn in_shell_text(&self, text: &str, command: &CommandLine) -> String {
        let moved = |piece: &str| {
            let word = piece.trim_end_matches(is_separator);
            let own = self
                .counterpart(&typed_path(word, command))
                .filter(|_| word.contains('/') && !is_of_packages(&typed_path(word, command)));
            own.map_or(piece.to_owned(), |own| format!("{}{}", own.display(), &piece[word.len()..]))
        };
        text.split_inclusive(is_separator).map(moved).collect()
    }

    /// Makes the tools that `command` starts use the checkout's environments, and make new ones in `scratch`.
    pub fn activate(&self, command: &mut CommandLine, scratch: &Path) {
        let mut set = |name: &str, value: OsString| drop(command.env.insert(name.into(), value));
        set("POETRY_VIRTUALENVS_PATH", scratch.join("poetry").into());
        self.kept.iter().for_each(|[_, own]| set("VIRTUAL_ENV", own.into()));
        if let Some(base) = &self.user_base {
            set("PYTHONUSERBASE", base.into());
            command.search_first(&base.join("bin"));
        }
        let of_uv = command.variable("UV_PROJECT_ENVIRONMENT").map(PathBuf::from);
        if of_uv.is_some_and(|folder| folder.is_absolute() && !folder.starts_with(scratch)) {
            command.env.insert("UV_PROJECT_ENVIRONMENT".into(), scratch.join("environment").into());
        }
    }
}

pub(super) fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

pub(crate) fn in_virtual_environment(path: &Path) -> bool {
    path.ancestors().any(is_environment)
}

/// Whether a path leads to something in an environment other than its programs. Only the user's environment has that.
pub(super) fn is_of_packages(path: &Path) -> bool {
    let within = path.ancestors().find(|it| is_environment(it)).and_then(|it| path.strip_prefix(it).ok());
    within.is_some_and(|it| ["lib", "lib64", "include", "share"].iter().any(|name| it.starts_with(name)))
        && path.exists()
}

/// If a folder of the working tree is an environment, gives the checkout its own in the same place, and says so.
pub(super) fn provide(worktree: &Worktree, path: &Path) -> Result<bool, Error> {
    let (from, to) = (worktree.repository.root.join(path), worktree.root.join(path));
    let is_mirrored = is_environment(&from) && cfg!(unix);
    if !is_environment(&from) && !from.join("conda-meta").is_dir() {
        return Ok(false);
    }
    if to.parent().is_some_and(Path::is_dir) {
        if is_mirrored { mirror(&from, &to) } else { link(&from, &to, true) }.at(&from)?;
    }
    Ok(true)
}

/// Makes an empty environment in `to` that has the programs and the packages of the one in `from`.
fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.join("bin"))?;
    fs::copy(from.join("pyvenv.cfg"), to.join("pyvenv.cfg"))?;
    for entry in fs::read_dir(from.join("bin"))? {
        let entry = entry?;
        let (found, path, place) = (entry.metadata()?, entry.path(), to.join("bin").join(entry.file_name()));
        let script =
            (found.is_file() && found.len() < LARGEST_SCRIPT).then(|| fs::read_to_string(&path).ok());
        match script.flatten() {
            Some(text) => {
                fs::write(&place, text.replace(&*from.to_string_lossy(), &to.to_string_lossy()))?;
                fs::set_permissions(place, found.permissions())?;
            }
            None if !found.is_dir() => link(&fs::read_link(&path).unwrap_or(path), &place, false)?,
            None => {}
        }
    }
    for version in fs::read_dir(from.join("lib"))? {
        let packages = Path::new("lib").join(version?.file_name()).join("site-packages");
        import_from(&from.join(&packages), &to.join(packages), "")?;
    }
    Ok(())
}

/// The folders of an environment or a user base that hold its packages.
pub(super) fn package_folders(environment: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(environment.join("lib"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path().join("site-packages"))
}

/// Python looks among the user's own packages before those of its installation, and pip can be told to install there.
fn user_base(command: &CommandLine, scratch: &Path) -> Result<Option<PathBuf>, Error> {
    const QUESTION: &str = "import os, site; \
        print(site.ENABLE_USER_SITE and os.path.relpath(site.getusersitepackages(), site.getuserbase())); \
        print(site.getusersitepackages())";
    let named = Some(&command.words[0]).filter(|_| command.program_name().starts_with("python"));
    let said = answer(command, named.map_or("python3", String::as_str).as_ref(), &["-c", QUESTION]);
    let Some((within, users)) =
        said.as_deref().and_then(|it| it.split_once('\n')).filter(|it| it.0.contains('/'))
    else {
        return Ok(None);
    };
    let base = scratch.join("user-base");
    import_from(users.as_ref(), &base.join(within), PIP_INSTALLS_HERE).at(&base)?;
    Ok(Some(base))
}

/// Makes the folder of packages `own`, which falls back on `users` and also runs the line `more`.
fn import_from(users: &Path, own: &Path, more: &str) -> io::Result<()> {
    fs::create_dir_all(own)?;
    let users = serde_json::to_string(users)?;
    fs::write(own.join("flameline.pth"), format!("import site; site.addsitedir({users})\n{more}"))
}

/// What a program prints beside `command`, if it succeeds.
fn answer(command: &CommandLine, program: &Path, arguments: &[&str]) -> Option<String> {
    let program = which::which_in(program, command.variable("PATH"), &command.folder).ok()?;
    let output = command.beside(program).args(arguments).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator)
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || "\"';&|()=".contains(letter)
}

/// Where a word of shell text leads.
fn typed_path(word: &str, command: &CommandLine) -> PathBuf {
    let at_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home));
    at_home
        .zip(command.variable("HOME"))
        .map_or(command.folder.join(word), |(rest, home)| Path::new(&home).join(rest))
}
