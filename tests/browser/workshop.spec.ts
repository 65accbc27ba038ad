import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";
import { HINT } from "./support/model";
import { fragment, HALVES, scan } from "./support/sharing";

test("a presenter steps through the technique by keyboard, and the room scans the link", async ({
  app,
  withModel,
}) => {
  const { page, dialog } = app;
  const slide = dialog.getByRole("group", { name: "Slide" });
  await page.setViewportSize({ width: 1920, height: 1080 });
  await app.visit(withModel.url + fragment());
  await app.button("Present").focus();
  await page.keyboard.press("Enter");
  await expect(slide.locator(".remark").first()).toContainText(/postcondition/i);
  const size = await slide.locator(".listing").evaluate((code) => getComputedStyle(code).fontSize);
  expect(Number.parseFloat(size)).toBeGreaterThanOrEqual(28);

  const steps: [string, string, string][] = [
    ["ArrowRight", "Placeholder", ".placeholder"],
    ["PageDown", "Similarity", ".alignment mark"],
    [" ", "Prompt", ".question mark"],
    ["ArrowRight", "Candidates", ".repair-card"],
    ["ArrowRight", "Proof", ".listing .added"],
    ["ArrowRight", "Proof", ".repair-card:not(.plain)"],
    ["3", "Similarity", ".alignment"],
    ["PageUp", "Placeholder", ".placeholder"],
    ["Home", "Error", ".listing .bad"],
  ];
  for (const [index, [key, name, content]] of steps.entries()) {
    await page.emulateMedia({ colorScheme: index % 2 ? "dark" : "light" });
    await page.keyboard.press(key);
    await expect(dialog.locator("[aria-current=step]")).toContainText(name);
    await expect(slide.locator(content).first()).toBeInViewport();
    await expectAccessible(page);
  }
  await expect(dialog.locator("footer")).toContainText("Live, Dafny");

  await page.keyboard.press("q");
  await expect(slide).toContainText("This link points at localhost.");
  const link = await scan(slide.getByRole("img", { name: "QR code" }));
  await page.keyboard.press("Escape");
  await expect(app.button("Present")).toBeFocused();

  await page.goto("about:blank");
  await app.visit(link);
  await expect(app.repairButton).toContainText("Halves");
  expect(withModel.questions).toEqual([]);
});

test("the six prompts stand side by side, and each is run on the model", async ({
  app,
  withModel,
}) => {
  const { page } = app;
  await page.goto(`${withModel.url}?view=variants${fragment()}`);
  const cards = page.locator(".variants").getByRole("region");
  await expect(cards).toHaveCount(6);
  const having = (part: string) =>
    cards.evaluateAll((all, it) => all.map((card) => +!!card.querySelector(it)), part);
  expect(await having(".question mark")).toEqual([0, 0, 1, 1, 1, 1]);
  expect(await having(".question .error:not(:empty)")).toEqual([0, 1, 0, 1, 0, 0]);
  expect(await having(".examples")).toEqual([0, 0, 0, 0, 1, 1]);
  const shown = await cards.locator(".question pre").allTextContents();
  expect(withModel.questions).toEqual([]);

  await app.button("Run all six").click();
  await expect(cards.last()).toContainText(HINT);
  await expect.poll(() => having(".repair-card")).toEqual([0, 0, 1, 1, 1, 1]);
  await expect(app.button("Run all six")).toBeVisible();
  await expect(cards.first()).toContainText("No reply made it verify.");
  await expect(cards.last()).toContainText("Model: sample 1");
  expect(new Set(withModel.questions)).toEqual(new Set(shown));
  await app.button("Playground").click();
  await app.button("Prompts").click();
  await expect(cards.last()).toContainText("Model: sample 1");
  await expectAccessible(page);
});

test("the similarity of two lemmas follows the typing", async ({ app }) => {
  const { page } = app;
  await app.visit();
  await app.button("Similarity").click();
  const score = page.locator(".code-sim b");
  await expect(score).toHaveText(/^0\.[1-9]/);
  await expectAccessible(page);
  const write = async (side: string, text: string) => {
    await page.getByRole("region", { name: side }).locator(".cm-content").click();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
  await write("Left lemma", "assert a == b;");
  await write("Right lemma", "assert x == y;");
  await expect(score).toHaveText("1.00");
  await write("Right lemma", "assert x < y;");
  await expect(score).toHaveText("0.80");

  await page.reload();
  await expect(score).toHaveText("0.80");
  await app.button("Nearest to the left").click();
  await expect(page.getByRole("region", { name: "Right lemma" })).not.toContainText(
    "Your own text",
  );
});

test("every view fits a phone", async ({ app }) => {
  await app.page.setViewportSize({ width: 360, height: 740 });
  const views = {
    variants: ".outline",
    similarity: ".alignment",
    present: ".listing",
    embed: ".members li",
  };
  for (const [view, content] of Object.entries(views)) {
    await app.page.goto(`?view=${view}${fragment()}`);
    await expect(app.page.locator(content).first()).toBeVisible();
    expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expectAccessible(app.page);
  }
});

test("the presenter shows the member that was chosen, and its run stays in the panes", async ({
  app,
}) => {
  const text = HALVES + HALVES.slice(HALVES.indexOf("lemma")).replace("Halves", "Second");
  await app.visit(fragment({ files: [{ name: "two.dfy", text }], target: "Halves" }));
  await app.repair();
  await app.button("Apply").click();
  await expect(app.member("Halves")).toContainText(/Verified|Conditional/);
  await app.member("Second").getByText("Second", { exact: true }).click();
  await app.button("Present").click();
  await expect(app.dialog.locator(".listing")).toContainText("lemma Second");
  await app.page.keyboard.press("End");
  await expect(app.dialog.locator(".listing .added")).toBeVisible();
  await expect(app.dialog.locator("footer .spinner")).toHaveCount(0);
  await app.page.keyboard.press("Escape");
  await expect(app.placeholder).toContainText("lemma Second");

  await app.write("lemma Broken(");
  await app.button("Prompts").click();
  await expect(app.page.getByRole("alert")).toContainText("Dafny cannot read the program. line 1:");
});
