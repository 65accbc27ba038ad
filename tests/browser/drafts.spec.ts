import { readFile } from "node:fs/promises";
import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";
import { Playground } from "./support/playground";

// Drafts need no Dafny, which would only slow these tests down.
test.beforeEach(({ context }) => context.route("**/api/check", () => {}));

test("a draft survives a reload, and a reset keeps it", async ({ app }) => {
  await app.visit();
  const example = await app.download();
  await app.append("// mine");
  await app.page.reload();
  await expect(app.editor).toContainText("// mine");

  await app.button("Reset").click();
  expect(await app.download()).toBe(example);
  await app.button("Drafts").click();
  await expect(app.dialog.getByRole("listitem")).toHaveCount(1);
  await app.dialog.getByRole("button", { name: ".dfy" }).click();
  await expect(app.editor).toContainText("// mine");
});

test("two tabs that edit one draft both keep their text", async ({ app, context }) => {
  await app.visit();
  await app.write("// shared");
  const second = new Playground(await context.newPage());
  await second.visit();
  await expect(second.editor).toHaveText("// shared");
  await second.append(" second");
  await app.append(" first");

  await Promise.all([app.page.reload(), second.page.reload()]);
  await expect(app.editor).toHaveText("// shared first");
  await expect(second.editor).toHaveText("// shared second");

  await second.page.close();
  await app.button("Drafts").click();
  await expect(app.dialog.locator("code")).toHaveText(["// shared first", "// shared second"]);
});

test("a tab that is only looked at never makes its text the latest", async ({ app, context }) => {
  const newTab = async (): Promise<Playground> => {
    const tab = new Playground(await context.newPage());
    await tab.visit();
    return tab;
  };
  await app.visit();
  await app.open({ "a.dfy": "// a", "b.dfy": "// b" });
  await expect(app.editor).toHaveText("// b");
  const idle = await newTab();
  await app.append(" typed");
  await idle.button("a.dfy").click();
  await expect(idle.editor).toHaveText("// a");
  await expect((await newTab()).editor).toHaveText("// b typed");
  await idle.page.reload();
  await expect(idle.editor).toHaveText("// b typed");
  await idle.button("Drafts").click();
  await expect(idle.dialog.locator("code")).toHaveText(["// b typed"]);

  // Now the tab that wrote the text is the idle one, and another writes over it.
  const other = await newTab();
  await other.write("// something else");
  await app.button("a.dfy").click();
  await app.page.reload();
  await app.button("b.dfy").click();
  await expect(app.editor).toHaveText("// b typed");
  await expect((await newTab()).editor).toHaveText("// something else");
});

test("text that another tab writes over is kept, though its own tab is never used again", async ({
  app,
  context,
}) => {
  await app.visit();
  await app.write("// first");
  const second = new Playground(await context.newPage());
  await second.visit();
  await second.write("// second");
  await expect.poll(() => second.page.evaluate(() => localStorage.length)).toBe(2);
  await app.page.close();
  await second.button("Drafts").click();
  await expect(second.dialog.locator("code")).toHaveText(["// second", "// first"]);
});

test("every removed file can be brought back, whatever is pressed in between", async ({ app }) => {
  await app.visit();
  await app.open({ "a.dfy": "", "b.dfy": "// b", "c.dfy": "// c", "d.dfy": "// d" });
  await app.button("Remove this file").dblclick();
  await app.button("Add a file").click();
  await app.page.keyboard.press("Escape");
  await app.button("Remove this file").click();
  await app.button("Dismiss").click();
  await app.page.reload();
  // What is left is blank, and the draft is kept all the same.
  await app.button("Reset").click();
  await app.button("Drafts").click();
  await app.dialog.getByRole("button", { name: "a.dfy" }).click();

  await app.button("Removed files").click();
  await expect(app.dialog.locator("code")).toHaveText(["// b", "// c", "// d"]);
  await expectAccessible(app.page);
  await app.dialog.getByRole("button", { name: "c.dfy" }).click();
  await expect(app.editor).toHaveText("// c");
  for (const text of ["// b", "// d"]) {
    await app.button("Bring it back").click();
    await expect(app.editor).toHaveText(text);
  }
  await expect(app.button("Removed files")).toBeHidden();
});

test("a draft that was stored in format 1 opens, and is not written to", async ({ app }) => {
  const stored = await readFile("crates/web/samples/draft-1.json", "utf8");
  await app.visit();
  await app.page.evaluate((draft) => {
    sessionStorage.clear();
    localStorage.setItem("laurel.draft.old", draft);
  }, stored);
  await app.page.reload();
  await expect(app.editor).toContainText("lemma Sums() {}");
  await app.button("main.dfy").click();
  expect(await app.download()).toBe('include "lib/sums.dfy"\r\n// café\r\n');
  const all = await app.page.evaluate(() => ({ ...localStorage }));
  expect(all).toEqual({ "laurel.draft.old": stored });
});

test("with the storage full, the user is told and a reload still keeps the text", async ({
  app,
}) => {
  await app.visit();
  await app.page.evaluate(() => {
    for (let size = 2 ** 23, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(`${key}`, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await app.write("// precious");
  await expect(app.page.getByText("storage is full")).toBeVisible();
  app.page.once("dialog", (leaving) => leaving.accept());
  await app.page.reload();
  await expect(app.editor).toHaveText("// precious");
});

test("a draft of a newer format is named and left alone", async ({ app }) => {
  const newer = '{"format":99}';
  await app.visit();
  await app.page.evaluate((draft) => localStorage.setItem("laurel.draft.next", draft), newer);
  await app.page.reload();
  await app.append("// mine");
  await app.button("Drafts").click();
  await expect(app.dialog).toContainText("saved by a newer version");
  expect(await app.page.evaluate(() => localStorage.getItem("laurel.draft.next"))).toBe(newer);
});
