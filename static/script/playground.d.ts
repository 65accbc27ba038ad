/** wasm-bindgen's loader for crates/web. It instantiates the module and runs its `main`. */
export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
