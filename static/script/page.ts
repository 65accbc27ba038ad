// Starts the page. Its WebAssembly is compiled once, and also serves the worker that checks.

import { copy } from "./clipboard";
import "./divider";
import { Editor } from "./editor/editor";
import start from "./playground.js";
import { gather, pack } from "./projects";
import { run } from "./run/run";
import { spawn } from "./spawn";
import { readText } from "./text";

try {
  const wasm = await WebAssembly.compileStreaming(fetch(beside("playground_bg.wasm")));
  const spawnWorker = (module: string) => spawn(module, module === "playground" ? wasm : undefined);
  // What crates/web/src/services imports.
  Object.assign(globalThis, { laurel: { Editor, copy, gather, pack, readText, run, spawnWorker } });
  await start({ module_or_path: wasm });
  document.querySelector("#splash")?.remove();
  // Only an exported site is kept for use offline, and browsers allow that only on a secure origin.
  if (document.querySelector("meta[name=laurel-static]")) {
    navigator.serviceWorker?.register(beside("offline.js")).catch(console.warn);
  }
} catch (cause) {
  document
    .querySelector("#splash p")
    ?.replaceChildren(`The playground could not start (${cause}). Reload to try again.`);
}

function beside(name: string): URL {
  return new URL(name, import.meta.url);
}
