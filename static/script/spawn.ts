// Starts a worker on one of the page's WebAssembly modules.

/** Without `wasm`, the worker fetches the module itself. */
export function spawn(module: string, wasm?: WebAssembly.Module): Worker {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage({ loader: `${module}.js`, wasm });
  return worker;
}
