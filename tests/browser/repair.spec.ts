import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test, unhinted } from "./support/fixtures";
import { listen } from "./support/server";

const TWO_PLAYERS = unhinted("two-players");

test("the first example is repaired, applied and verified", { tag: "@last-resort" }, async ({
  app,
  request,
}) => {
  const { major, minor, patch } = (await (await request.get("api/info")).json()).dafny[0];
  const dafny = `Dafny ${major}.${minor}.${patch}`;
  await app.visit();
  await expect(app.proofs).toContainText("Not proved");
  await expect(app.proofs).toContainText(dafny);
  await expect(app.page.getByText("used as a last resort")).toHaveCount(major < 4 ? 1 : 0);
  const original = await app.download();

  await app.repair();
  await expect(app.placeholder.locator(".placeholder")).toBeVisible();
  await expect(app.placeholder).toContainText(/Why at line \d+/);
  await expect(app.examples.getByRole("button").first()).toHaveText(/^[01]\.\d\d /);
  await expect(app.examples.locator(".band-1 mark").first()).toBeVisible();
  await expect(app.candidates).toContainText(`Verified by ${dafny}`);
  await expect(app.candidates).toContainText("Synthesiser: ");
  const repairs = await app.candidates.locator(".repair-card .code").allTextContents();
  expect(repairs).toEqual([...new Set(repairs)]);

  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");
  await expect(app.editor.locator(".cm-added").first()).toBeVisible();

  await app.button("Undo").click();
  await expect(app.proofs).toContainText("Not proved");
  expect(await app.download()).toBe(original);
});

test("the gallery marks what the Dafny at hand cannot do", { tag: "@last-resort" }, async ({
  app,
  request,
}) => {
  const { major } = (await (await request.get("api/info")).json()).dafny[0];
  await app.visit();
  await expect(app.proofs).toContainText("Dafny");
  await app.button("Examples").click();
  const tiles = app.dialog.getByRole("listitem");
  await expect(tiles.nth(11)).toBeVisible();
  expect((await app.dialog.getByText("Needs Dafny 4").count()) > 0).toBe(major < 4);

  const title = await tiles.nth(1).locator("b").innerText();
  await tiles.nth(1).click();
  await expect(app.page.getByRole("region", { name: "Program" })).toContainText(title);
});

test("the user picks among failing members, and a false claim is refuted", async ({ app }) => {
  await app.visit();
  await app.write(`${TWO_PLAYERS}\n${unhinted("false-claim")}`);
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.proofs.getByRole("radio", { name: "Grows" }).check();
  await app.repair();
  await expect(app.candidates).toContainText("The claim is false. With table == map[");
  await expect(app.candidates).toContainText("Confirmed by Dafny");
  await expect(app.button("Apply")).toBeHidden();
});

test("a claim that is neither proved nor refuted gets no hint", { tag: "@needs-dafny-4" }, async ({
  app,
}) => {
  await app.visit();
  await app.write("predicate Known()\n\nlemma Short()\n  ensures Known()\n{\n}\n");
  await expect(app.repairButton).toContainText("Short");
  await app.repair();
  await expect(app.candidates).toContainText("No hint found.");
});

test("a loop with no invariants becomes a verified one", { tag: "@needs-dafny-4" }, async ({
  app,
}) => {
  await app.visit();
  await app.write(unhinted("running-total"));
  await expect(app.proofs).toContainText("Not proved");
  await app.repair();
  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");
  expect(await app.download()).toContain("invariant ");
});

test("repairs are checked again under other seeds", { tag: "@needs-dafny-4" }, async ({ app }) => {
  await app.visit();
  await app.write(unhinted("whole-shelf"));
  await app.proofs.getByLabel("Re-check under other seeds").check();
  await app.repair();
  await expect(app.candidates).toContainText(/Proved under 4 of 4 solver seeds, in at most \d+ /);
});

test("a proof that leans on an unproved lemma is conditional, never green", async ({ app }) => {
  await app.visit();
  const leaning = TWO_PLAYERS.replace(/^\{$/m, "{\n  Trusted(home);");
  await app.write(`lemma Trusted(n: int)\n  ensures n * n >= 0\n\n${leaning}`);
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await expect(app.candidates).toContainText("Conditional proof");
  await expect(app.candidates).toContainText(/Leans on .*Trusted/);
  await expect(app.candidates.locator(".good")).toHaveCount(0);

  await app.button("Apply").click();
  await expect(app.member("TwoPlayers")).toContainText("Conditional");
  await expect(app.member("TwoPlayers").locator(".good")).toHaveCount(0);
  await expect(app.proofs).not.toContainText("Everything is verified.");
});

test("nothing about an earlier text is shown as current, or applied", async ({ app, context }) => {
  await app.visit();
  await app.write(TWO_PLAYERS);
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");

  await context.route("**/api/check", () => {});
  await app.append("// edited");
  await expect(app.candidates).toContainText("The program has changed.");
  await expect(app.member("TwoPlayers")).toContainText("Checking");
  await expect(app.page.locator(".good")).toHaveCount(0);
  await expect(app.candidates.getByRole("button", { name: /Apply|Undo/ })).toHaveCount(0);

  // The editor's own undo takes back the edit, and then the repair.
  await app.page.keyboard.press("ControlOrMeta+z");
  await expect(app.button("Undo")).toBeVisible();
  await app.page.keyboard.press("ControlOrMeta+z");
  await expect(app.button("Apply")).toBeVisible();
  expect(await app.download()).toBe(TWO_PLAYERS);
});

test("cancelling drops the request, and the next repair works", async ({ app, context }) => {
  await app.visit();
  await expect(app.repairButton).toBeEnabled();
  const silent = createServer();
  const url = await listen(silent);
  await context.route("**/api/check", (route) => route.continue({ url }));
  const asked = once(silent, "request");
  await app.repairButton.click();
  const [, response] = await asked;
  const hungUp = once(response, "close");
  await app.button("Cancel").click();
  await hungUp;
  silent.close();
  await expect(app.candidates).toContainText("Cancelled.");

  await context.unrouteAll({ behavior: "ignoreErrors" });
  await app.repair();
  await expect(app.candidates).toContainText("Verified by");
});

test("a file with CRLF, a BOM, tabs and accents gets the same hint and keeps its bytes", async ({
  app,
}) => {
  const repaired = async (text: string): Promise<string> => {
    await app.button("Reset").click();
    await app.open({ "court.dfy": text });
    await expect(app.repairButton).toContainText("TwoPlayers");
    await app.repair();
    await app.button("Apply").click();
    await expect(app.proofs).toContainText("Everything is verified.");
    return app.download();
  };
  const awkward = (text: string): string =>
    `\ufeff// café 🎾\r\n${text.replaceAll("\n", "\r\n").replaceAll("  ", "\t")}// LF\n`;

  await app.visit();
  const expected = awkward(await repaired(TWO_PLAYERS));
  expect(await repaired(awkward(TWO_PLAYERS))).toBe(expected);
  await app.append("// é\n");
  expect(await app.download()).toBe(`${expected}// é\r\n`);
});
