// Starts a worker. The first message is the compiled module; the rest are for crates/web/src/worker.

import start from "./playground.js";

// The page hears of errors, but not of rejections.
self.onunhandledrejection = (event) => reportError(event.reason);

self.onmessage = async ({ data: wasm }: MessageEvent<WebAssembly.Module>) => {
  const early: unknown[] = [];
  self.onmessage = ({ data }) => early.push(data);
  await start({ module_or_path: wasm });
  self.onmessage = null;
  for (const data of early) self.dispatchEvent(new MessageEvent("message", { data }));
};
