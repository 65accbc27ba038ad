// Room to work, and what outlasts a change of view, Back and a reload.

import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { expectAccessible } from "./support/access";
import { expect, holdChecks, test, unhinted } from "./support/fixtures";
import { fragment, HALVES, openLink } from "./support/sharing";

test("a repair is previewed in an editor with room, and keys accept and undo it", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  await app.visit();
  await expect(page.getByText("Press Repair, and Laurel looks")).toBeInViewport();
  // Dafny has not seen this text yet when the key is pressed.
  await app.append("// typed");
  await page.keyboard.press("ControlOrMeta+Enter");
  const preview = app.editor.locator(".cm-preview");
  await expect(preview).toContainText("assert");
  const original = await app.download();
  expect(original.match(/assert/g)).toHaveLength(1);

  const editor = page.locator(".editor");
  const height = async () => (await editor.boundingBox())?.height ?? 0;
  const line = (await app.editor.locator(".cm-line").first().boundingBox())?.height ?? 0;
  const before = await height();
  const linesOfWarning = (await page.getByText("used as a last resort").isVisible()) ? 2 : 0;
  expect(before / line).toBeGreaterThan(20 - linesOfWarning);

  await page.keyboard.press("Alt+Enter");
  await expect(app.proofs).toContainText("Everything is verified.");
  await expect(preview).toHaveCount(0);

  const bar = await page.getByRole("separator", { name: "Height of the panes" }).boundingBox();
  await page.mouse.move(400, (bar?.y ?? 0) + 4);
  await page.mouse.down();
  await page.mouse.move(400, (bar?.y ?? 0) + 104);
  await page.mouse.up();
  expect(await height()).toBeCloseTo(before + 100, -1);
  await page.getByRole("separator", { name: "Width of the proofs" }).press("ArrowLeft");
  const { width } = (await app.proofs.boundingBox()) ?? {};

  // The undo history outlasts the view, and needs no focus in the editor.
  await app.button("Similarity").click();
  await page.goBack();
  await app.button("Undo").click();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.button("Undo")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");
  expect(await app.download()).toBe(original);

  await page.reload();
  await expect.poll(async () => (await app.proofs.boundingBox())?.width).toBe(width);
});

test("Repair all takes each failing member, and one Undo takes it all back", async ({ app }) => {
  const text = [HALVES, unhinted("false-claim"), unhinted("two-players")].join("\n");
  await app.visit(fragment({ files: [{ name: "three.dfy", text }] }));
  await app.button("Repair all").click();
  await expect(app.proofs).toContainText(/Repairing \d of 3/);
  await expect(app.proofs).toContainText("Repaired 2 of 3. That leaves Grows.");
  await expect(app.member("TwoPlayers")).toContainText("Verified");
  await expect(app.member("Halves")).toContainText(/Verified|Conditional/);
  await expectAccessible(app.page);
  await app.button("Undo all").click();
  expect(await app.download()).toBe(text);
});

test("a search and example files outlast a change of view", async ({ app, context }) => {
  await app.visit(fragment());
  await app.open({ "other.dfy": "lemma Other() {}" }, "Add example files");
  await expect(app.repairButton).toBeEnabled();
  const release = await holdChecks(context);
  await app.repairButton.click();
  await app.button("Similarity").click();
  await expect(app.page.locator(".alignment")).toBeVisible();
  release();
  await app.button("Playground").click();
  await expect(app.candidates).toContainText(/Verified by|Conditional proof/);
  await expect(app.button("Drop 1 example file")).toBeVisible();
});

test("Back and Forward follow links and examples, and a reload keeps the way back", async ({
  app,
  page,
  context,
}) => {
  await context.route("**/api/check", () => {});
  await app.visit();
  await app.write("// mine");
  await page.goto(fragment());
  await expect(app.editor).toContainText("lemma Halves");
  await app.append("// edited");
  await page.goBack();
  await expect(app.editor).toHaveText("// mine");
  await page.goForward();
  await expect(app.editor).toContainText("// edited");

  await openLink(app, fragment({ files: [{ name: "b.dfy", text: "// second" }] }));
  await expect(app.editor).toHaveText("// second");
  await app.button("Reset").click();
  await page.goBack();
  await expect(app.editor).toHaveText("// second");
  await page.goBack();
  await expect(app.editor).toContainText("// edited");

  await page.reload();
  await app.button("Start again from it").click();
  await expect(app.editor).not.toContainText("// edited");
  await page.reload();
  await app.button("Back to my draft").click();
  await expect(app.editor).toHaveText("// mine");
});

test("an edit that is left before it is drawn is kept", async ({ app, page, context }) => {
  await context.route("**/api/check", () => {});
  await app.visit();
  await app.writeAndPress("// typed last", app.button("Reset"));
  await expect(app.editor).not.toContainText("// typed last");
  await page.goBack();
  await expect(app.editor).toHaveText("// typed last");
});

test("a folder is picked, and its project file sets the options and the files", async ({
  app,
  context,
}, info) => {
  await context.route("**/api/check", () => {});
  const folder = info.outputPath("project");
  const files = {
    "dfyconfig.toml": `\ufeffbase = "common/base.toml"\r\nincludes = ["SRC/**.dfy"]\r\n[options]\r\nunicode-char = false\r\nsolver-path = "z3"`,
    "common/base.toml":
      'excludes = ["../src/old"]\n[options]\nfunction-syntax = 3\nunicode-char = true',
    "src/a.dfy": 'include "../lib/used.dfy"\nfunction method F(): int { 1 }',
    "src/deep/b.dfy": "",
    "src/old/c.dfy": "",
    "lib/used.dfy": "",
    "lib/unused.dfy": "",
  };
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(`${folder}/${name}`), { recursive: true });
    await writeFile(`${folder}/${name}`, text);
  }
  await app.visit();
  const picker = app.page.waitForEvent("filechooser");
  await app.button("Open a folder").click();
  await (await picker).setFiles(folder);
  const tabs = app.page.getByRole("group", { name: "Files" }).getByRole("button");
  await expect(tabs).toHaveText(["lib/used.dfy", "src/a.dfy", "src/deep/b.dfy"]);
  await expect(app.page.getByRole("alert")).toContainText("project/lib/unused.dfy and 1 more.");
  await expect(app.page.getByRole("alert")).toContainText("it leaves out solver-path.");
  await app.button("Options").click();
  await expect(app.dialog.getByLabel("Dafny 3's function syntax")).toBeChecked();
  await expect(app.dialog.getByLabel("Characters")).toHaveValue("UTF-16 code units");
});

test("on a phone the result comes into view, and a thumb can hit every button", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await app.visit();
  expect((await page.locator(".masthead").boundingBox())?.height).toBeLessThan(740 / 8);
  await app.repair();
  await expect(app.button("Apply")).toBeInViewport({ ratio: 1 });
  const small = await page
    .getByRole("button")
    .evaluateAll((all) =>
      all.filter((it) => it.getBoundingClientRect().height < 44).map((it) => it.textContent),
    );
  expect(small).toEqual([]);
});

test("the presenter keeps the message in sight with the line, in a long lemma", async ({
  page,
}) => {
  const filler = "  assert n >= 0;\n".repeat(40);
  const text = HALVES.replace(
    "{\n}",
    `{\n${filler}  assert Weight(s[..|s|]) == Weight(s);\n${filler}}`,
  );
  await page.goto(`?view=present${fragment({ files: [{ name: "long.dfy", text }] })}`);
  for (const [key, ...parts] of [
    ["1", ".listing .bad", ".remark"],
    ["2", ".preview .placeholder", ".reason"],
    ["6", ".listing .added", ".repair-card .badge"],
  ] as const) {
    await expect(page.locator(".presenter footer")).toContainText("Live");
    await page.keyboard.press(key);
    for (const part of parts) await expect(page.locator(`.slide ${part}`).first()).toBeInViewport();
  }
});
