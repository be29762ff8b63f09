//! Installs a checkout's own dependencies, where its lists differ from the working tree's.
//!
//! It starts from the user's packages and changes only what the lists demand, so every other version stays the same.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Twin;
use super::built::modified;
use super::manifests::{Kind, Manifest};
use super::python::{is_environment, package_folders};
use crate::command::CommandLine;
use crate::footprint::Used;
use crate::process::{Child, Output};
use crate::{Error, Observer};

/// By the file that marks each manager's project. They follow a lock file wherever that fits the manifest.
const NODE_MANAGERS: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm install --prefer-offline --no-frozen-lockfile"),
    ("yarn.lock", "yarn install"),
    ("bun.lock", "bun install"),
    ("bun.lockb", "bun install"),
    ("package-lock.json", NPM),
    ("npm-shrinkwrap.json", NPM),
];
const NPM: &str = "npm install --prefer-offline --no-audit --no-fund";
const PYTHON_MANAGERS: [(&str, &str); 4] = [
    ("uv.lock", "uv sync --inexact --no-install-project"),
    ("poetry.lock", "poetry install --no-root --no-interaction"),
    ("pdm.lock", "pdm sync --no-self"),
    ("Pipfile.lock", "pipenv sync"),
];
/// No question is asked, and no script installs hooks into the repository that the checkout shares with the user.
const QUIET: [(&str, &str); 5] = [
    ("CI", "true"),
    ("HUSKY", "0"),
    ("SKIP_INSTALL_SIMPLE_GIT_HOOKS", "1"),
    ("YARN_ENABLE_IMMUTABLE_INSTALLS", "false"),
    ("CONDA_REGISTER_ENVS", "false"),
];

/// What a checkout has to install.
#[derive(Default)]
pub(crate) struct Installation {
    jobs: Vec<Job>,
    manifests: Vec<Manifest>,
    /// The Python environment that the working tree's side uses, and the checkout's own.
    python: Option<[PathBuf; 2]>,
}

struct Job {
    /// The list that differs, from the repository's root.
    manifest: PathBuf,
    /// The first that succeeds will do. There is none if no private place can be had.
    ways: Vec<CommandLine>,
}

impl Installation {
    /// `command` is the checkout's, and may be changed to find the packages. Only lists that bear on what the working
    /// tree's side `used` count, or on what a build may use.
    pub fn plan(
        twin: &Twin,
        changed: &[String],
        command: &mut CommandLine,
        used: &Used,
        has_build: bool,
    ) -> Self {
        let (own_root, root) = (&twin.worktree.root, &twin.worktree.repository.root);
        let mut planner =
            Planner { twin, used, may_use_any: has_build || !used.is_complete, plan: Self::default() };
        // Yarn's map of packages leads to its cache by paths that start in the working tree.
        if own_root.join(".pnp.cjs").exists() {
            let ways = planner.node("".as_ref(), command);
            planner.add("yarn.lock".as_ref(), ways);
        }
        let is_own = |path: &&Path| !flameline_symbols::recorded_path::is_dependency(path);
        let manifests = changed
            .iter()
            .map(Path::new)
            .filter(is_own)
            .filter_map(|it| Manifest::changed(it, [own_root, root]));
        for manifest in manifests {
            let ways = match manifest.kind {
                Kind::Node => planner.node(manifest.folder(), command),
                Kind::Requirements | Kind::PythonProject => planner.python(&manifest, command),
                Kind::Conda => planner.conda(&manifest, command),
                Kind::Composer => planner.uses(&manifest.folder().join("vendor")).then(|| {
                    vec![planner.line("composer install --no-interaction", manifest.folder(), command)]
                }),
            };
            if planner.add(&manifest.path, ways) {
                planner.plan.manifests.push(manifest);
            }
        }
        planner.plan
    }

    pub fn is_done(&self) -> bool {
        self.jobs.is_empty()
    }

    /// What fails stays to be done.
    pub fn install(&mut self, observer: &Arc<dyn Observer>) -> Result<(), Error> {
        let mut failed = Vec::new();
        'jobs: for job in std::mem::take(&mut self.jobs) {
            let mut last_lines = String::new();
            for command in job.ways.iter().filter_map(|way| way.whole().ok()) {
                let exit = Child::spawn(command, Output::Hidden, observer)?.wait()?;
                if exit.status.success() {
                    continue 'jobs;
                }
                last_lines.push_str(&exit.last_lines);
            }
            last_lines.split_inclusive('\n').for_each(|line| observer.output(line.as_bytes()));
            failed.push(job);
        }
        self.jobs = failed;
        Ok(())
    }

    /// A sentence if the sides did not run with the packages that their lists name. The checkout's run `used` so much.
    pub fn blind_spot(&self, twin: &Twin, used: &Used) -> Option<String> {
        let is_passed_over =
            |[_, own]: &[PathBuf; 2]| used.is_complete && !used.anywhere().any(|it| it.starts_with(own));
        let passed_over = || {
            let of_python =
                self.manifests.iter().find(|it| matches!(it.kind, Kind::Requirements | Kind::PythonProject));
            Some(&of_python?.path).filter(|_| self.python.as_ref().is_some_and(is_passed_over))
        };
        if let Some(manifest) = self.jobs.first().map(|job| &job.manifest).or_else(passed_over) {
            return Some(format!(
                "{} differs between the sides, but the baseline could not get its own packages. Install them with --build",
                manifest.display()
            ));
        }
        let (manifest, package) =
            self.manifests.iter().find_map(|it| Some((it, self.not_updated(twin, it)?)))?;
        Some(format!(
            "The {package} that you have installed is not the one that {} names. Install it",
            manifest.path.display()
        ))
    }

    /// A package that the working tree's list bumps, though its side still has the old version.
    fn not_updated(&self, twin: &Twin, manifest: &Manifest) -> Option<String> {
        let (own_root, root) = (&twin.worktree.root, &twin.worktree.repository.root);
        let is_old = |(name, wanted): &(String, String)| {
            let mut places =
                manifest.folder().ancestors().map(|folder| folder.join("node_modules").join(name));
            let Some(place) = places.find(|place| root.join(place).exists()) else { return false };
            let [old, new] = [own_root, root].map(|root| {
                let package: Value =
                    serde_json::from_slice(&fs::read(root.join(&place).join("package.json")).ok()?).ok()?;
                Some(package["version"].as_str()?.to_owned())
            });
            old == new
                && new.is_some_and(|version| !wanted.ends_with(&version))
                && modified(&root.join(&place)) < modified(&root.join(&manifest.path))
        };
        let of_node = manifest.bumped_packages().into_iter().find(is_old).map(|(name, _)| name);
        of_node.or_else(|| {
            let folders =
                package_folders(&self.python.as_ref()?[0]).flat_map(fs::read_dir).flatten().flatten();
            let installed = Vec::from_iter(folders.map(|it| it.file_name().to_string_lossy().to_lowercase()));
            let has_pin = |requirement: &String| {
                let (name, version) = requirement.split([' ', ';']).next()?.split_once("==")?;
                let folder = format!("{}-{version}.dist-info", name.to_lowercase().replace(['-', '.'], "_"));
                installed.contains(&folder).then(|| name.to_owned())
            };
            manifest.own_requirements(0).iter().filter_map(has_pin).find(|name| {
                manifest
                    .own_requirements(1)
                    .iter()
                    .any(|it| it.starts_with(&format!("{name}==")) && has_pin(it).is_none())
            })
        })
    }
}

struct Planner<'a> {
    twin: &'a Twin,
    used: &'a Used,
    may_use_any: bool,
    plan: Installation,
}

/// Each of its managers gives `None` for a list that does not bear on the command.
impl Planner<'_> {
    /// Gives whether there was something to add.
    fn add(&mut self, manifest: &Path, ways: Option<Vec<CommandLine>>) -> bool {
        let Some(ways) = ways else { return false };
        let first = |ways: &[CommandLine]| ways.first().map(|way| (way.words.clone(), way.folder.clone()));
        if self.plan.jobs.iter().all(|job| first(&job.ways) != first(&ways)) {
            self.plan.jobs.push(Job { manifest: manifest.to_owned(), ways });
        }
        true
    }

    fn node(&self, folder: &Path, command: &CommandLine) -> Option<Vec<CommandLine>> {
        let root = &self.twin.worktree.root;
        let installed = folder
            .ancestors()
            .filter(|it| ["node_modules", ".pnp.cjs"].iter().any(|name| self.uses(&it.join(name))));
        let outermost = installed.last()?;
        let (folder, manager) = marked(root, folder, &NODE_MANAGERS).unwrap_or((outermost, NPM));
        let way = self.line(manager, folder, command);
        // Node brings Corepack, which fetches a manager that is not installed.
        Some(vec![if way.program().is_ok() {
            way
        } else {
            self.line(&format!("corepack {manager}"), folder, command)
        }])
    }

    fn python(&mut self, manifest: &Manifest, command: &CommandLine) -> Option<Vec<CommandLine>> {
        let (root, folder) = (&self.twin.worktree.root, manifest.folder());
        let project = if folder.ends_with("requirements") { folder.parent()? } else { folder };
        let is_near =
            command.folder.starts_with(root.join(project)) || self.used.within(project).next().is_some();
        let is_package = |path: &Path| path.iter().any(|it| it == "site-packages" || it == "dist-packages");
        if !is_near || !(self.may_use_any || self.used.anywhere().any(is_package)) {
            return None;
        }
        let virtual_environment = self.virtual_environment(command);
        let own = virtual_environment.as_ref().map(|[_, own]| own.clone());
        let Some(place) = own.clone().or(self.twin.environments.user_base.clone()) else {
            return Some(Vec::new());
        };
        self.plan.python = Some(virtual_environment.unwrap_or([PathBuf::new(), place]));

        let line = |words: &[&str], more: &[String], folder: &Path| {
            let mut line = self.line("-", folder, command);
            line.words = words.iter().map(|&word| word.to_owned()).chain(more.iter().cloned()).collect();
            let names = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"];
            line.env.extend(own.iter().flat_map(|own| names.map(|name| (name.into(), own.into()))));
            line
        };
        let manager = marked(root, folder, &PYTHON_MANAGERS).filter(|_| manifest.kind == Kind::PythonProject);
        if let Some((folder, manager)) = manager {
            return Some(Vec::from_iter(
                own.as_ref().map(|_| line(&Vec::from_iter(manager.split(' ')), &[], folder)),
            ));
        }
        let wanted = match manifest.own_requirements(0) {
            _ if manifest.kind == Kind::Requirements => {
                vec!["-r".into(), root.join(&manifest.path).display().to_string()]
            }
            listed if listed.is_empty() => vec!["-e".into(), ".".into()],
            listed => listed,
        };
        let python = match &own {
            Some(own) => own.join("bin/python").display().to_string(),
            None if command.program_name().starts_with("python") => command.words[0].clone(),
            None => "python3".into(),
        };
        // An environment that uv made has no pip.
        let of_uv = own.as_ref().map(|_| line(&["uv", "pip", "install"], &wanted, project));
        Some(
            [line(&[&python, "-m", "pip", "install", "--no-input"], &wanted, project)]
                .into_iter()
                .chain(of_uv)
                .collect(),
        )
    }

    /// The one that the working tree's side uses, and the checkout's for it.
    fn virtual_environment(&self, command: &CommandLine) -> Option<[PathBuf; 2]> {
        let Twin { worktree, environments, .. } = self.twin;
        let with_own = |users: &Path| {
            let own = environments.counterpart(users).or_else(|| worktree.counterpart(users))?;
            is_environment(&own).then(|| [users.to_owned(), own])
        };
        if self.used.is_complete {
            // A tool such as Poetry has an environment of its own, which holds no package of the project's.
            let started =
                self.used.anywhere().filter(|it| it.ends_with("pyvenv.cfg")).filter_map(Path::parent);
            let is_tools = |users: &&Path| {
                ["poetry", "pipenv", "pdm", "hatch"].contains(&&*command.program_name())
                    && users.join("bin").join(command.program_name()).exists()
            };
            let started = Vec::from_iter(started);
            return started
                .iter()
                .copied()
                .filter(|it| !is_tools(it) || started.len() == 1)
                .find_map(with_own);
        }
        let program = command.program().ok().and_then(|it| Some(it.parent()?.parent()?.to_owned()));
        let in_tree = command
            .folder
            .ancestors()
            .take_while(|it| it.starts_with(&worktree.root))
            .map(|it| it.join(".venv"));
        let mut own =
            program.into_iter().chain(command.variable("VIRTUAL_ENV").map(PathBuf::from)).chain(in_tree);
        // Only what lies beside the checkout is its own.
        let scratch = worktree.root.ancestors().nth(2)?;
        own.find(|it| is_environment(it) && it.starts_with(scratch)).map(|own| [PathBuf::new(), own])
    }

    /// A conda environment holds programs and libraries too, so the checkout gets a whole new one.
    fn conda(&self, manifest: &Manifest, command: &mut CommandLine) -> Option<Vec<CommandLine>> {
        let is_of_conda = |path: &Path| path.ancestors().any(|folder| folder.join("conda-meta").is_dir());
        if self.used.is_complete && !self.used.anywhere().any(is_of_conda) {
            return None;
        }
        // Only an environment that was activated can be exchanged for another.
        if command.variable("CONDA_PREFIX").is_none() {
            return self.used.is_complete.then(Vec::new);
        }
        let own = self.twin.worktree.root.with_file_name(".conda");
        let create = |tool: &str| {
            let mut line =
                self.line(&format!("{tool} env create --yes --quiet --file"), manifest.folder(), command);
            let file = self.twin.worktree.root.join(&manifest.path);
            line.words.extend([file.display().to_string(), "--prefix".into(), own.display().to_string()]);
            line
        };
        let ways = ["micromamba", "mamba", "conda"].map(create).into();
        command.search_first(&own.join("bin"));
        command.env.insert("CONDA_PREFIX".into(), own.into());
        Some(ways)
    }

    /// Whether the working tree has this folder of packages, and its side may have read there.
    fn uses(&self, packages: &Path) -> bool {
        self.twin.worktree.repository.root.join(packages).exists()
            && (self.may_use_any || self.used.within(packages).next().is_some())
    }

    /// `words` have spaces between them, and `folder` starts at the repository's root.
    fn line(&self, words: &str, folder: &Path, command: &CommandLine) -> CommandLine {
        let quiet = QUIET.map(|(name, value)| (name.to_owned(), OsString::from(value)));
        CommandLine {
            words: words.split(' ').map(str::to_owned).collect(),
            folder: self.twin.worktree.root.join(folder),
            env: command.env.clone().into_iter().chain(quiet).collect(),
        }
    }
}

/// The nearest folder from `folder` up that has a manager's mark, and that manager.
fn marked<'a>(
    root: &Path,
    folder: &'a Path,
    managers: &[(&str, &'static str)],
) -> Option<(&'a Path, &'static str)> {
    folder.ancestors().find_map(|folder| {
        managers
            .iter()
            .find(|(mark, _)| root.join(folder).join(mark).exists())
            .map(|&(_, manager)| (folder, manager))
    })
}
