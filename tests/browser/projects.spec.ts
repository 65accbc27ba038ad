import { mkdir, readFile, writeFile } from "node:fs/promises";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, test, unhinted } from "./support/fixtures";
import type { Playground } from "./support/playground";

const MAIN = 'include "lib/café.dfy"\r\nlemma Easy() ensures 1 < 2 {}\r\n';

function archive(files: Record<string, string | Buffer>): Buffer {
  const encoded = Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(encoded)));
}

async function drop({ page }: Playground, path: string): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  }
}

async function downloaded(app: Playground, button: string): Promise<Buffer> {
  const download = app.page.waitForEvent("download");
  await app.button(button).click();
  return readFile(await (await download).path());
}

test("a dropped folder is repaired, and comes back as a zip", async ({ app }, info) => {
  const folder = info.outputPath("project");
  await mkdir(`${folder}/lib`, { recursive: true });
  await writeFile(`${folder}/main.dfy`, MAIN);
  await writeFile(`${folder}/lib/café.dfy`, unhinted("two-players"));
  await writeFile(`${folder}/lib/.backup.dfy`, "lemma (");
  await writeFile(`${folder}/notes.txt`, "not Dafny");
  await app.visit();
  await drop(app, folder);
  await expect(app.button("lib/café.dfy")).toBeVisible();
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");

  const files = unzipSync(await downloaded(app, "Download all files as a zip"));
  expect(Object.keys(files)).toEqual(["lib/café.dfy", "main.dfy"]);
  expect(files["main.dfy"]).toEqual(strToU8(MAIN));
  expect(new TextDecoder().decode(files["lib/café.dfy"])).toContain("assert ");
});

test("a folder opens afresh however often it is dropped, and loses no edit", async ({
  app,
}, info) => {
  const folder = info.outputPath("project");
  await mkdir(folder);
  await writeFile(`${folder}/a.dfy`, "// a");
  await writeFile(`${folder}/b.dfy`, "// b");
  const tabs = app.page.getByRole("group", { name: "Files" }).getByRole("button");
  await app.visit();
  await app.write("// mine");
  await drop(app, folder);
  await expect(tabs).toHaveText(["a.dfy", "b.dfy"]);
  await app.append(" edited");
  await drop(app, folder);
  await expect(app.editor).toHaveText("// b");
  await expect(tabs).toHaveText(["a.dfy", "b.dfy"]);
  await app.button("Removed files").click();
  await expect(app.dialog.locator("code")).toHaveText(["// b edited", "// mine"]);
});

test("files are read as Dafny reads them, and come back with their own bytes", async ({
  app,
}, info) => {
  const text = (name: string) => `// déjà vu\r\nlemma ${name}() ensures 1 < 2 {}\r\n`;
  const utf16 = (name: string) => Buffer.from(`\ufeff${text(name)}`, "utf16le");
  const files = {
    "big.dfy": utf16("Big").swap16(),
    "little.dfy": utf16("Little"),
    "marked.dfy": Buffer.from(`\ufeff${text("Marked")}`),
    "one.dfy": Buffer.from(text("One"), "latin1"),
    "two.dfy": Buffer.from(text("Two"), "latin1"),
  };
  const folder = info.outputPath("project");
  await mkdir(folder);
  for (const [name, bytes] of Object.entries(files)) await writeFile(`${folder}/${name}`, bytes);

  await app.visit();
  for (const open of [
    () => app.open(files),
    () => app.open({ "project.zip": archive(files) }),
    () => drop(app, folder),
  ]) {
    await app.button("Reset").click();
    await expect(app.button("playlist.dfy")).toBeVisible();
    await open();
    await app.button("big.dfy").click();
    await expect(app.editor).toContainText("// déjà vu");
    await expect(app.proofs).toContainText("Everything is verified.");
    await app.page.reload();
    const packed = unzipSync(await downloaded(app, "Download all files as a zip"));
    const unpacked = Object.entries(packed).map(([name, bytes]) => [name, Buffer.from(bytes)]);
    expect(Object.fromEntries(unpacked)).toEqual(files);
  }

  await app.button("one.dfy").click();
  await app.append("// more");
  const expected = Buffer.from(`${text("One")}// more`, "latin1");
  expect(await downloaded(app, "Download this file")).toEqual(expected);

  const questions: string[] = [];
  app.page.on("dialog", (dialog) => {
    questions.push(dialog.message());
    return dialog.accept();
  });
  await app.visit("?view=contracts&language=java");
  const wide = Buffer.from("\ufeffclass Été {}", "utf16le");
  await app.open({ "A.java": wide });
  await expect(app.editor).toHaveText("class Été {}");
  expect(await downloaded(app, "Download this file")).toEqual(wide);
  await app.open({ "B.java": Buffer.from("class B {} // é", "latin1") });
  await expect(app.editor).toContainText("class B");
  await app.append("tude");
  await app.button("Download this file").click();
  await expect.poll(() => questions.at(-1)).toContain("bytes that are not UTF-8");
});

test("a zip is opened, and what is wrong with one is named", async ({ app }) => {
  await app.visit();
  for (const [content, cause] of [
    ["not an archive", "a.zip is damaged"],
    [archive({ "notes.txt": "" }), "There are no Dafny programs"],
    [archive({ "huge.dfy": " ".repeat(17 << 20) }), "more than 16 MiB"],
    [
      archive({ "a.dfy": "lemma A() {}", "../b.dfy": "", "../c.dfy": "" }),
      /b.dfy was left out.*c.dfy was left out/,
    ],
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
  await expect(app.page.locator(".files [aria-current]")).toBeInViewport({ ratio: 0.9 });
  await expect(app.proofs.getByRole("alert")).toContainText("limit");
});
