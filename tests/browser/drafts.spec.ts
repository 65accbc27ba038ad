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
