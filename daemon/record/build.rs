//! Compiles the library that samples `malloc` in a recorded program. It exists only for Linux with glibc.

use std::path::PathBuf;
use std::{env, fs};

const SOURCE: &str = "src/ecosystems/malloc/sampler.c";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    let library = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("sampler.so");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|it| it == value);
    if !is("CARGO_CFG_TARGET_OS", "linux") || !is("CARGO_CFG_TARGET_ENV", "gnu") {
        return fs::write(library, "").expect("the output folder can be written");
    }
    let mut compiler = cc::Build::new().opt_level(2).debug(false).get_compiler().to_command();
    let status = compiler.args(["-shared", "-s", SOURCE, "-ldl", "-lpthread", "-o"]).arg(library).status();
    assert!(status.is_ok_and(|status| status.success()), "the C compiler failed on {SOURCE}");
}
