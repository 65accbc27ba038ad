// Starts the page. Its WebAssembly is compiled once, and also serves the workers that check and grade.

import { copy } from "./clipboard";
import "./divider";
import { Editor } from "./editor/editor";
import { gather, pack } from "./projects";
import { run } from "./run/run";
import { spawn } from "./spawn";
import { readText } from "./text";

const isExport = document.querySelector("meta[name=laurel-static]") !== null;

try {
  const module = (await mayHaveCourse().catch(() => false)) ? "classroom" : "playground";
  const [wasm, { default: start }] = await Promise.all([
    WebAssembly.compileStreaming(fetch(beside(`${module}_bg.wasm`))),
    import(beside(`${module}.js`).href) as Promise<typeof import("./playground.js")>,
  ]);
  const spawnWorker = (name: string) =>
    ["playground", "grader"].includes(name) ? spawn(name, module, wasm) : spawn(name);
  // What crates/web/src/services imports.
  Object.assign(globalThis, { laurel: { Editor, copy, gather, pack, readText, run, spawnWorker } });
  await start({ module_or_path: wasm });
  document.querySelector("#splash")?.remove();
  // Only an exported site is kept for use offline, and browsers allow that only on a secure origin.
  if (isExport) {
    navigator.serviceWorker?.register(beside("offline.js")).catch(console.warn);
  }
} catch (cause) {
  document
    .querySelector("#splash p")
    ?.replaceChildren(`The playground could not start (${cause}). Reload to try again.`);
}

async function mayHaveCourse(): Promise<boolean> {
  // An export does not wait for the reader's proxy (crates/web/src/services/site.rs), which may be gone.
  if (isExport) return localStorage.getItem("laurel.proxy") !== null;
  const { course } = await (await fetch(beside("api/info"))).json();
  return Boolean(course);
}

function beside(name: string): URL {
  return new URL(name, import.meta.url);
}
