import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";

const EXACT = "ensures miles >= 0 && (miles == here - there || miles == there - here)";

test("a bare method gets a proved contract, once the user applies it", {
  tag: "@needs-dafny-4",
}, async ({ app, page }) => {
  await app.visit("?view=contracts");
  await app.button("Open an example").click();
  await expect(app.region("Contract")).toContainText("Not proved");
  const bare = await app.download();
  await app.button("Propose a contract").click();
  await expect(app.region("Proposal")).toContainText("Verified by Dafny");
  await expect(app.region("Proposal")).toContainText("invariant");
  await expectAccessible(page);
  expect(await app.download()).toBe(bare);

  await app.button("Apply").click();
  await expect(app.region("Contract")).toContainText("Verified by Dafny");
  await expect(app.region("Contract")).toContainText("Strength 100%");
  await expect(app.region("Proposal")).not.toContainText("Verified");
  expect(await app.download()).toMatch(/requires .*readings\.Length/);
});

test("a contract that says too little is scored, and graded against a reference", async ({
  app,
  page,
}) => {
  await app.visit("?view=contracts");
  await app.button("Open an example").click();
  await page.getByLabel("Member").selectOption("Distance");
  await expect(app.region("Contract")).toContainText("It would still hold with");

  const comparison = app.region("Comparison");
  const compare = async (clauses: string) => {
    await page.getByLabel("The reference's clauses").fill(clauses);
    await app.button("Compare").click();
  };
  await compare("ensures Far(miles)");
  await expect(comparison).toContainText("There is no Far");
  await compare(EXACT.slice(0, -1));
  await expect(comparison).toContainText("It lacks )");
  await expect(comparison).toContainText("The postcondition is weaker than the reference's.");
  await expect(comparison).toContainText("It allows the outcome miles ==");

  await app.write((await app.download()).replace("ensures miles >= 0", "ensures true"));
  await expect(comparison).not.toContainText("weaker");
  await expect(app.region("Contract")).toContainText("Strength 0%");
});
