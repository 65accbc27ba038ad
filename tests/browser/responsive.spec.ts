import { expect, test, unhinted } from "./support/fixtures";

const TWO_PLAYERS = unhinted("two-players");

test("the nearest of 10,000 example lemmas is found, and not by the page's thread", async ({
  app,
}) => {
  const lemmas = Array.from(
    { length: 9_999 },
    (_, n) =>
      `lemma Filler${n}(s: seq<int>, k: nat)\n  requires k + ${n} < |s|\n  ensures s[..k] + s[k..] == s\n{\n  assert s[k..][${n}] == s[k + ${n}];\n}\n`,
  );
  const twin = TWO_PLAYERS.replace("TwoPlayers", "Twin").replace(
    /^\{$/m,
    "{\n  assert home in court;",
  );
  lemmas.splice(7_000, 0, twin);
  await app.visit();
  // A worker cannot start while the page's thread is stopped, so this starts it beforehand.
  await app.repair();
  await app.write(TWO_PLAYERS);
  await app.open({ "codebase.dfy": lemmas.join("\n") }, "Add example files");
  await expect(app.button("Drop 1 example file")).toBeVisible();
  await expect(app.repairButton).toContainText("TwoPlayers");

  // The search is ordered, and then the page's thread is kept from running until Dafny is asked
  // about a candidate, which comes after the ranking.
  const debug = await app.page.context().newCDPSession(app.page);
  await debug.send("Debugger.enable");
  const asked = app.page
    .context()
    .waitForEvent("request", (request) => request.url().endsWith("api/check"));
  const clicked = app.repairButton.evaluate((button: HTMLElement) => {
    button.click();
    // biome-ignore lint/suspicious/noDebugger: it stops the page's thread.
    debugger;
  });
  await asked;
  await debug.send("Debugger.disable");
  await clicked;

  await expect(app.examples.getByRole("button").first()).toContainText("Twin");
  await expect(app.examples).toContainText("From codebase.dfy");
});

test("a search that computes for ever holds up neither typing nor the next search", async ({
  app,
}) => {
  await app.visit();
  await app.repair();
  await expect.poll(() => app.page.workers().length).toBe(2);
  for (const worker of app.page.workers()) {
    await worker.evaluate(() => {
      self.addEventListener("message", ({ data }) => {
        while (String(data).includes('{"Repair":'));
      });
    });
  }
  await app.repairButton.click();
  await expect(app.button("Cancel")).toBeVisible();
  await app.write("lemma (");
  await expect(
    app.editor.locator(".cm-lint-marker-error, .cm-lintRange-error").first(),
  ).toBeVisible();

  await app.write(TWO_PLAYERS);
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await expect(app.candidates).toContainText("Verified by");
});
