//! Programs that only build or start others. A profile leaves their work out.

use std::path::Path;

use crate::command::{program_name, without_version};

/// They may start anything.
const LAUNCHERS: &str = "sh bash dash zsh fish cmd pwsh powershell env make gmake just task mise nice time timeout \
    taskset xargs ctest cmake meson ninja uv uvx poetry pipenv pdm hatch pixi conda mamba micromamba tox nox \
    npm npx yarn pnpm pnpx corepack";
/// What they do is building, and no part of the program.
const BUILD_TOOLS: &str = "cc cc1 cc1plus c++ gcc g++ clang clang++ as ld ld.bfd ld.gold ld.lld lld mold collect2 lto \
    lto1 lto-wrapper ar ranlib strip ccache sccache rustc rustdoc rust-lld rustup cargo cargo-nextest build-script-build \
    go compile link vet asm cgo javac kotlinc git esbuild tsc tsgo pip";

pub(crate) fn is_scaffolding(program: &Path) -> bool {
    is_build_tool(program) || is_launcher(without_version(&program_name(&program.to_string_lossy())))
}

pub(crate) fn is_build_tool(program: &Path) -> bool {
    let name = program_name(&program.to_string_lossy());
    // A cross-compiler's name starts with its target.
    let name = without_version(name.rsplit("-gnu-").next().unwrap_or(&name));
    is_among(BUILD_TOOLS, name)
}

pub(crate) fn is_launcher(name: &str) -> bool {
    is_among(LAUNCHERS, name)
}

/// `names` has spaces between them.
pub(crate) fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}
