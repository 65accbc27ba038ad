//! The part of the `wasm-bindgen` command that Trunk calls.
//!
//! `wasm-bindgen-cli` also holds a test runner, a web server and TLS, which take longer to compile
//! than the bindings generator does. This wraps the generator alone.

#![allow(clippy::print_stdout, reason = "Trunk reads the version from standard output")]

use std::env;

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.typescript(true).omit_default_module_path(false);
    let mut folder = None;
    for argument in env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", _) => {
                println!("wasm-bindgen {}", wasm_bindgen_shared::version());
                return Ok(());
            }
            ("--out-dir", value) => folder = Some(value.to_owned()),
            ("--out-name", value) => _ = bindgen.out_name(value),
            ("--target", "web") => _ = bindgen.web(true)?,
            ("--no-typescript", _) => _ = bindgen.typescript(false),
            (flag, _) if flag.starts_with("--") => {
                bail!("{argument} needs the full wasm-bindgen-cli on the path")
            }
            _ => _ = bindgen.input_path(&argument),
        }
    }
    bindgen.generate(folder.context("--out-dir is missing")?)
}
