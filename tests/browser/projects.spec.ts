import { mkdir, readFile, writeFile } from "node:fs/promises";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, test, unhinted } from "./support/fixtures";

const MAIN = 'include "lib/café.dfy"\r\nlemma Easy() ensures 1 < 2 {}\r\n';

function archive(files: Record<string, string>): Buffer {
  const encoded = Object.entries(files).map(([name, text]) => [name, strToU8(text)]);
  return Buffer.from(zipSync(Object.fromEntries(encoded)));
}

test("a dropped folder is repaired, and comes back as a zip", async ({ app, context }, info) => {
  const folder = info.outputPath("project");
  await mkdir(`${folder}/lib`, { recursive: true });
  await writeFile(`${folder}/main.dfy`, MAIN);
  await writeFile(`${folder}/lib/café.dfy`, unhinted("two-players"));
  await writeFile(`${folder}/lib/.backup.dfy`, "lemma (");
  await writeFile(`${folder}/notes.txt`, "not Dafny");
  await app.visit();

  const browser = await context.newCDPSession(app.page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  }
  await expect(app.button("lib/café.dfy")).toBeVisible();
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");

  const download = app.page.waitForEvent("download");
  await app.button("Download all files as a zip").click();
  const files = unzipSync(await readFile(await (await download).path()));
  expect(Object.keys(files)).toEqual(["lib/café.dfy", "main.dfy"]);
  expect(files["main.dfy"]).toEqual(strToU8(MAIN));
  expect(new TextDecoder().decode(files["lib/café.dfy"])).toContain("assert ");
});

test("a zip is opened, and what is wrong with one is named", async ({ app }) => {
  await app.visit();
  for (const [content, cause] of [
    ["not an archive", "a.zip is damaged"],
    [archive({ "notes.txt": "" }), "There are no Dafny programs"],
    [archive({ "huge.dfy": " ".repeat(17 << 20) }), "more than 16 MiB"],
    [archive({ "a.dfy": "lemma A() {}", "../b.dfy": "" }), "../b.dfy was left out"],
  ] as const) {
    await app.open({ "a.zip": content });
    await expect(app.page.getByRole("alert")).toContainText(cause);
  }
  await app.open({ "b.zip": archive({ "b/b.dfy": "lemma B() {}", "__MACOSX/b/._b.dfy": "\0" }) });
  await expect(app.button("b.dfy")).toBeVisible();
  await expect(app.proofs).toContainText("Everything is verified.");
});

test("the largest project opens, and one more file is refused", async ({ app }) => {
  const text = (n: number) =>
    `lemma L${n}() {}\n`.padEnd(Math.floor((16 << 20) / 501), "// filler\n");
  const project = (count: number) =>
    archive(Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.dfy`, text(n)])));
  await app.visit();
  await app.open({ "a.zip": project(501) });
  await expect(app.page.getByRole("alert")).toContainText("more than 500 Dafny files");
  await app.open({ "a.zip": project(500) });
  await expect(app.editor).toContainText(/lemma L\d/);
  await expect(app.proofs.getByRole("alert")).toContainText("limit");
});
