/** wasm-bindgen's loader for a binary of crates/web. It instantiates the module and runs `main`. */
export default function start(options: {
  module_or_path: WebAssembly.Module | undefined;
}): Promise<unknown>;
