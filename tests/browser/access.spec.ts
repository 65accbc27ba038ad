import type { Locator } from "@playwright/test";
import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";

async function tabTo(target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element.matches(":focus"))) break;
    await target.page().keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ app }) => {
    await app.page.emulateMedia({ colorScheme });
    await app.visit();
    await app.repair();
    await expectAccessible(app.page);
    for (const name of ["Examples", "Options", "Show the prompt"]) {
      await app.button(name).click();
      await expect(app.dialog.locator(".tile, .switch, pre").first()).toBeVisible();
      await expectAccessible(app.page);
      await app.button("Close").click();
    }
    await app.append("lemma (");
    await expect(app.proofs).toContainText("Dafny cannot read the program.");
    await expectAccessible(app.page);
  });
}

test("the chosen theme outlasts a reload", async ({ app }) => {
  const background = () => app.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await app.visit();
  const light = await background();
  await app.button("Use the dark theme").click();
  await app.page.reload();
  await expect(app.button("Use the light theme")).toBeVisible();
  expect(await background()).not.toBe(light);
});

test("the keyboard alone repairs a proof", async ({ app }) => {
  const { keyboard } = app.page;
  await app.visit();
  await tabTo(app.button("Options"));
  await keyboard.press("Enter");
  await expect(app.dialog).toBeVisible();
  await keyboard.press("Escape");
  await expect(app.button("Options")).toBeFocused();

  await tabTo(app.editor);
  await expect(app.repairButton).toBeEnabled();
  await keyboard.press("ControlOrMeta+Enter");
  await tabTo(app.button("Apply"));
  await keyboard.press("Enter");
  await expect(app.proofs).toContainText("Everything is verified.");
  await expect(app.button("Undo")).toBeFocused();
});

test("the panes stand side by side on a projector, and fit a phone", async ({ app }) => {
  await app.visit();
  await app.repair();
  const panes = [app.placeholder, app.examples, app.candidates];

  await app.page.setViewportSize({ width: 1920, height: 1080 });
  for (const part of [app.proofs, ...panes]) await expect(part).toBeInViewport({ ratio: 1 });
  const tops = await Promise.all(panes.map(async (pane) => (await pane.boundingBox())?.y));
  expect(new Set(tops).size).toBe(1);

  await app.page.setViewportSize({ width: 360, height: 740 });
  expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");
});
