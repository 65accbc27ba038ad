// Starts a worker on one of the page's WebAssembly modules.

/** The worker's `name` says what it is for. Without `wasm`, it fetches the module itself. */
export function spawn(name: string, module = name, wasm?: WebAssembly.Module): Worker {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name });
  worker.postMessage({ loader: `${module}.js`, wasm });
  return worker;
}
