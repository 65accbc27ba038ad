import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { inflateSync } from "node:zlib";
import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";
import { Playground } from "./support/playground";
import { listen, serve } from "./support/server";
import { fragment, HALVES, laurel, openLink, sharedLink } from "./support/sharing";

const MINE = "lemma Mine() ensures 1 < 2 {}\n";

test("a reader follows a link, replays its run and applies the hint, with their draft kept", async ({
  app,
  browser,
  withModel,
}) => {
  const author = new Playground(await browser.newPage());
  await author.visit(withModel.url);
  await author.write(HALVES);
  await expect(author.repairButton).toContainText("Halves");
  await author.proofs.getByLabel("Also ask").uncheck();
  await author.repair();
  await author.button("Apply").click();
  await author.button("Share").click();
  await expect(author.dialog).toContainText("This link points at localhost.");
  await author.dialog.getByLabel("Include the recorded run").check();
  const link = await sharedLink(author);
  await author.page.close();

  await app.visit(withModel.url);
  await expect(app.proofs.getByLabel("Also ask")).toBeChecked();
  await app.write(MINE);
  await app.button("Options").click();
  await app.dialog.getByLabel("No nonlinear arithmetic").check();
  const stored = () => app.page.evaluate(() => JSON.stringify({ ...localStorage }));
  await expect.poll(stored).toContain('nonlinear_arithmetic\\":true');
  const before = await stored();

  await app.page.goto("about:blank");
  await app.visit(link);
  await expect(app.member("Halves")).toContainText("Not proved");
  expect(await app.download()).toBe(HALVES);
  await app.button("Options").click();
  await expect(app.dialog.getByLabel("No nonlinear arithmetic")).not.toBeChecked();
  await app.button("Close").click();
  await expect(app.page.getByText("This is a recording.")).toBeVisible();
  await expect(app.candidates).toContainText("Recorded with Dafny");
  await expect(app.candidates.locator(".good")).toHaveCount(0);
  await expect(app.examples.locator("mark").first()).toBeVisible();
  await expectAccessible(app.page);

  await app.page.clock.install();
  await app.page.clock.pauseAt(Date.now() + 3_600_000);
  await app.button("Replay").click();
  await expect(app.candidates).not.toContainText("Recorded with");
  await app.page.clock.resume();
  await expect(app.button("Replay")).toBeVisible();
  expect(await stored()).toBe(before);

  await app.button("Apply").click();
  await expect(app.member("Halves")).toContainText(/Verified|Conditional/);
  await expect(app.page).toHaveURL(withModel.url);
  await app.button("Back to my draft").click();
  await app.page.reload();
  expect(await app.download()).toBe(MINE);
  await app.button("Drafts").click();
  await expect(app.dialog.getByRole("listitem")).toHaveCount(2);
  expect(withModel.questions).toEqual([]);
});

test("a link from a host that is gone opens, and so does its report in the terminal", async ({
  app,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.visit();
  const dafny = { major: 3, minor: 1, patch: 0 };
  const files = [
    { name: "other.dfy", text: "lemma First() ensures false {} // ``` <b>\n" },
    { name: "halves.dfy", text: HALVES },
  ];
  await app.button("Open").click();
  await app.dialog
    .getByLabel("Link")
    .fill(`http://localhost:1/${fragment({ dafny, files, target: "Halves" })}`);
  await expect(app.dialog).toContainText("points at localhost");
  await expectAccessible(app.page);
  await app.button("Open the link").click();
  await app.page.reload();
  await expect(app.page.getByText("This program asks for Dafny 3.1.0")).toBeVisible();
  await expect(app.repairButton).toContainText("Halves");

  await app.button("Share").click();
  await app.dialog.getByLabel("Playground to open it in").fill("https://gone.invalid/course");
  await expect(app.dialog).not.toContainText("localhost");
  // The button waits for Dafny's errors.
  await app.button("Copy as Markdown").click();
  await expect(app.dialog).toContainText("Copied the report.");
  await expectAccessible(app.page);
  const report = await app.page.evaluate(() => navigator.clipboard.readText());
  expect(report).toContain("Error:");
  expect(report).toContain(`\`\`\`dafny\n${HALVES}\`\`\`\n`);
  const link = report.match(/<(https:\/\/gone\.invalid\/course\/#.*)>/)?.[1] ?? "";
  expect(await laurel("fix", "--no-sandbox", link)).toMatch(/^\+ +assert /m);
});

test("nothing of an example file is in any form that is shared", async ({
  app,
  context,
  withModel,
}) => {
  const example = `function SecretMass(secretRow: seq<int>): int

lemma SecretSplit(secretRow: seq<int>, secretCut: nat)
  requires secretCut <= |secretRow|
  ensures SecretMass(secretRow[..secretCut] + secretRow[secretCut..]) == SecretMass(secretRow)
{
  // A secret remark.
  assert secretRow[..secretCut] + secretRow[secretCut..] == secretRow;
  assert forall secretAt | 0 <= secretAt < secretCut :: secretAt != SECRET_LIMIT;
}
`;
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.visit(withModel.url + fragment());
  // One has the name of the program's own file.
  await app.open({ "secret.dfy": example, "halves.dfy": example }, "Add example files");
  await expect(app.button("Drop 2 example files")).toBeVisible();
  await app.repair();
  await expect(app.examples).toContainText("SecretSplit");

  await app.button("Share").click();
  await app.dialog.getByLabel("Include the recorded run").check();
  await expect(app.dialog).toContainText("Example files are left out");
  const forms = [];
  for (const [button, what] of [
    ["Copy link", "link"],
    ["Copy as Markdown", "report"],
    ["Copy as iframe", "iframe"],
  ] as const) {
    await app.button(button).click();
    await expect(app.dialog).toContainText(`Copied the ${what}.`);
    const copied = await app.page.evaluate(() => navigator.clipboard.readText());
    const payload = copied.match(/#laurel1\.\d+\.([\w-]+)/)?.[1] ?? "";
    forms.push(copied.replace(payload, inflateSync(Buffer.from(payload, "base64url")).toString()));
  }
  const download = app.page.waitForEvent("download");
  await app.button("Save the recording").click();
  forms.push(await readFile(await (await download).path(), "utf8"));
  for (const form of forms) {
    expect(form).toContain('"repaired"');
    expect(form).not.toMatch(/secret/i);
  }

  const link = await sharedLink(app);
  await app.page.goto("about:blank");
  await app.visit(link);
  await expect(app.page.getByText("may quote its author's other files")).toBeVisible();
  await app.button("Apply").dblclick();
  await expect(app.member("Halves")).toContainText(/Verified|Conditional/);
  await app.button("Start again from it").click();
  await expect(app.editor).not.toContainText("assert");
  await expect(app.candidates).toContainText("Recorded with Dafny");

  await expect(app.repairButton).toBeEnabled();
  await context.route("**/api/check", () => {});
  await app.repairButton.dblclick();
  await expect(app.button("Cancel")).toBeVisible();
  await app.page.keyboard.press("Escape");
  await expect(app.candidates).toContainText("Recorded with Dafny");
});

test("after one link and then another, the way back leads to the reader's own text", async ({
  app,
  context,
}) => {
  await context.route("**/api/check", () => {});
  await app.visit();
  await app.write(MINE);
  await openLink(app, fragment());
  await app.append("// edited");
  await openLink(app, fragment({ files: [{ name: "b.dfy", text: "// second" }] }));
  await expect(app.editor).toHaveText("// second");
  await app.button("Share").click();
  await expect(app.button("Copy as Markdown")).toBeDisabled();
  await app.button("Close").click();
  await app.button("Back to my draft").click();
  expect(await app.download()).toBe(MINE);
});

test("a broken link says why, and leaves the draft in the editor", async ({ app }) => {
  await app.visit();
  await app.write(MINE);
  const stray = {
    moments: [
      { at: 0, event: { judged: [[7, "verified"]] } },
      { at: 0, event: { finished: "no_hint" } },
    ],
    omitted: 0,
  };
  const broken: [string, string][] = [
    [fragment().slice(0, 60), "The link is cut off"],
    ["#laurel1.900000.abc", "The link is too long"],
    [fragment({ target: " ".repeat(5 << 20) }), "too much to open"],
    ["#laurel3.anything", "Use a newer playground"],
    [fragment({ recording: stray }), "candidates that do not exist"],
  ];
  for (const [link, cause] of broken) {
    await app.page.goto(link);
    await expect(app.page.getByRole("alert")).toContainText(cause);
  }
  await app.page.reload();
  await expect(app.page.getByRole("alert")).toContainText("The link did not open.");
  expect(await app.download()).toBe(MINE);
  await openLink(app, "https://gone.invalid/");
  await expect(app.dialog).toContainText("This is not a playground link");
});

test("a recording is saved and opened, and a forged one proves nothing", async ({ app }) => {
  await app.visit(fragment());
  await app.repair();
  await app.button("Share").click();
  const download = app.page.waitForEvent("download");
  await app.button("Save the recording").click();
  const forged = JSON.parse(await readFile(await (await download).path(), "utf8"));
  await app.button("Close").click();
  forged.files[0].text = HALVES.replace("== Weight(s)", "!= Weight(s)");

  await app.button("Open").click();
  await app.open({ "notes.json": "{}" }, "Open a recording…");
  await expect(app.dialog).toContainText("notes.json: This is not a recording");
  await app.open({ "Halves.laurel.json": JSON.stringify(forged) }, "Open a recording…");
  await expect(app.page.getByText("This is a recording.")).toBeVisible();
  await app.button("Apply").click();
  await expect(app.editor).toContainText("assert");
  await expect(app.member("Halves")).toContainText("Not proved");
  await expect(app.candidates.locator(".good")).toHaveCount(0);
});

test("lecture notes embed a proof, which keeps no drafts", async ({ page, context }) => {
  let iframe = "";
  const notes = createServer((_, response) => {
    response.setHeader("content-type", "text/html");
    response.end(`<!doctype html><body style="width: 760px">${iframe}`);
  });
  const address = await listen(notes);
  const server = await serve(["--frame-ancestors", new URL(address).origin]);
  try {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    const app = new Playground(page);
    await app.visit(server.url + fragment());
    await app.repair();
    await app.button("Share").click();
    await app.dialog.getByLabel("Include the recorded run").check();
    await app.button("Copy as iframe").click();
    await expect(app.dialog).toContainText("Copied the iframe.");
    iframe = await page.evaluate(() => navigator.clipboard.readText());

    await page.goto(address);
    const frame = page.frameLocator("iframe");
    await expect(frame.getByRole("button", { name: "Repair Halves" })).toBeInViewport();
    await expect(frame.getByText("Recorded with")).toHaveCount(0);
    await frame.getByRole("button", { name: "Repair Halves" }).click();
    await expect(frame.getByRole("button", { name: "Apply" }).first()).toBeVisible();
    await frame.getByRole("button", { name: "Show the recorded run" }).click();
    await expect(frame.getByText("Recorded with").first()).toBeVisible();
    await frame.getByRole("button", { name: "Apply" }).first().click();
    await expect(frame.locator(".members")).toContainText(/Verified|Conditional/);
    expect(await frame.locator("body").evaluate(() => localStorage.length)).toBe(0);

    const onward = await frame
      .getByRole("link", { name: "Open in the playground" })
      .getAttribute("href");
    await app.visit(onward ?? "");
    await expect(app.editor).toContainText("assert");
  } finally {
    await server.stop();
    notes.close();
  }
});
