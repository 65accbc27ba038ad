// Starts a worker. The first message names its module; the rest are for crates/web/src/worker.

interface Module {
  loader: string;
  /** Without this, the loader fetches its WebAssembly. */
  wasm?: WebAssembly.Module;
}

// The page hears of errors, but not of rejections.
self.onunhandledrejection = (event) => reportError(event.reason);

self.onmessage = async ({ data: { loader, wasm } }: MessageEvent<Module>) => {
  const early: unknown[] = [];
  self.onmessage = ({ data }) => early.push(data);
  const address = new URL(loader, import.meta.url).href;
  const { default: start }: typeof import("./playground.js") = await import(address);
  await start({ module_or_path: wasm });
  self.onmessage = null;
  for (const data of early) self.dispatchEvent(new MessageEvent("message", { data }));
};

export {};
