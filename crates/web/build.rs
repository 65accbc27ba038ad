//! The searches' nested futures outgrow the 1 MiB of stack that WebAssembly gets by default, so
//! their modules get what the command line's main thread has.

const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|target| target == "wasm32") {
        for module in ["search", "java"] {
            println!("cargo::rustc-link-arg-bin={module}=-zstack-size={STACK_BYTES}");
        }
    }
}
