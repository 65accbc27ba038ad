// Times each example of the gallery, from the click on Repair to a verified hint on the screen,
// against a cold `dafny verify`: `npm run speed`, with the variables that the tests need.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures";
import type { Playground } from "./support/playground";
import { required, serve } from "./support/server";

const GALLERY = "static/gallery";

function coldMilliseconds(path: string): number {
  const start = performance.now();
  const { status } = spawnSync(required("LAUREL_TEST_DAFNY"), ["verify", path]);
  expect(status, "4 is a proof that failed").toBe(4);
  return performance.now() - start;
}

/** By the page's own clock, so that the test's polling is not in it. */
function repairMilliseconds(app: Playground): Promise<number> {
  return app.repairButton.evaluate(async (button: HTMLElement) => {
    const start = performance.now();
    button.click();
    const repairs = () => document.querySelector(".repairs")?.textContent ?? "";
    while (!repairs().includes("Verified by")) {
      await new Promise(requestAnimationFrame);
    }
    return performance.now() - start;
  });
}

test("the gallery, from click to verified hint", async ({ app }) => {
  const server = await serve(["--workers", "2", "--cache-bytes", "0"]);
  const ratios: number[] = [];
  for (const name of readdirSync(GALLERY)) {
    const path = `${GALLERY}/${name}`;
    // A new page each time, so that each search is the first of its worker.
    await app.visit(server.url);
    await app.write("");
    await expect(app.repairButton).toBeDisabled();
    await app.write(readFileSync(path, "utf8"));
    await expect(app.repairButton).toBeEnabled();
    const repair = await repairMilliseconds(app);
    await app.page.goto("about:blank");
    const cold = coldMilliseconds(path);
    ratios.push(repair / cold);
    console.log(`${name.padEnd(20)} ${repair.toFixed(0)} ms, against ${cold.toFixed(0)} ms`);
  }
  await server.stop();
  ratios.sort((a, b) => a - b);
  console.log(`The median example takes ${ratios[ratios.length >> 1]?.toFixed(2)} cold runs.`);
});
