// The main paths in a stock Firefox. Playwright needs a patched one, so Puppeteer drives it.

import { launch, type Page } from "puppeteer-core";
import { test as base, expect } from "./support/fixtures";
import { required } from "./support/server";
import { fragment } from "./support/sharing";

const PROGRAM = `opaque function Answer(): int { 42 }
lemma Known() ensures Answer() == 42 {
}
method Main() { print Answer(); }
`;
const EDITOR = ">>> .cm-content";

const test = base.extend<{ firefox: Page }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  firefox: async ({}, use) => {
    const executablePath = required("LAUREL_TEST_FIREFOX");
    const defaultViewport = { width: 1366, height: 768 };
    const browser = await launch({ browser: "firefox", executablePath, defaultViewport });
    const page = await browser.newPage();
    page.setDefaultTimeout(0);
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    await use(page);
    await browser.close();
    expect(faults).toEqual([]);
  },
});

test("in Firefox a link is checked, repaired, run, kept as a draft and shared", {
  tag: ["@needs-firefox", "@needs-dafny-4"],
}, async ({ firefox: page, server }) => {
  const textOf = async (selector: string) =>
    (await page.$(selector))?.evaluate((element) => element.textContent);
  const expectText = (selector: string, text: RegExp) =>
    expect.poll(async () => (await textOf(selector)) ?? "").toMatch(text);
  const press = (label: string) =>
    page.locator(`::-p-xpath(//button[starts-with(., "${label}")])`).click();

  await page.goto(server.url + fragment({ files: [{ name: "answer.dfy", text: PROGRAM }] }));
  await expectText(".proofs", /Known.*Not proved/);
  await press("Repair");
  await expectText(">>> .cm-preview", /reveal Answer/);
  await page.click(EDITOR);
  await page.keyboard.down("Alt");
  await page.keyboard.press("Enter");
  await page.keyboard.up("Alt");
  await expectText(".proofs", /Everything is verified/);

  await press("Run");
  await expectText(".drawer pre", /^42$/);

  await page.type(EDITOR, "/* mine */");
  await page.reload();
  await expectText(EDITOR, /mine.*reveal Answer/);

  await press("Share");
  const field = page.locator("dialog input[readonly]");
  const link = await field.map((input) => input.value).wait();
  await page.goto("about:blank");
  await page.goto(link);
  await expectText(".banner", /Your own draft is untouched/);
  await expectText(EDITOR, /mine.*reveal Answer/);
});
