// Programs that are wrong: the cause, the failing run, and a change that the user may choose.

import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";
import { fragment } from "./support/sharing";

const TILL = `class Till {
  var coins: seq<int>

  constructor()
    ensures coins == []
  {
    coins := [];
  }

  method Take() returns (coin: int)
    modifies this
  {
    var last := |coins| - 1;
    coin := coins[last];
    coins := coins[..last];
  }
}
`;

const COUNT = `method Count(n: nat) returns (total: int) {
  total := 0;
  var i := 0;
  while i < n
    invariant total <= i + 1
  {
    total := total + 2;
    i := i + 1;
  }
}
`;

test("a class's missing precondition is found, stepped through and added by choice", {
  tag: "@needs-dafny-4",
}, async ({ app, page }) => {
  await app.visit(fragment({ files: [{ name: "till.dfy", text: TILL }] }));
  await app.repair();
  await expect(app.candidates).toContainText(/A precondition is missing.*Confirmed by Dafny/);
  await expect(app.region("Suggested changes")).toContainText("requires");

  await app.button("Step through the run").click();
  const run = app.region("Failing run");
  await expect(run).toContainText(/Step 1 of \d/);
  await expect(run).toContainText("coins == []");
  await app.button("Last step").click();
  await expect(run.locator(".changed")).toHaveText("last == -1");
  await expect(app.editor.locator(".cm-current")).toContainText("coins[last]");
  await expectAccessible(page);

  await page.keyboard.press("Alt+Enter");
  expect(await app.download()).toBe(TILL);
  await app.button("Make this change").click();
  await expect(app.proofs).toContainText("Everything is verified.");
  await expect(run).toBeHidden();
  expect(await app.download()).toContain("requires");
});

test("with no proxy, a failing run is found in the browser and is not called confirmed", async ({
  app,
  context,
}) => {
  await context.route("**/api/**", (route) => route.abort());
  await app.visit(fragment({ files: [{ name: "count.dfy", text: COUNT }] }));
  await app.button("Look for a failing run").click();
  const run = app.region("Failing run");
  await expect(run).toContainText("Not confirmed by Dafny");
  for (let step = 1; step < 5; step++) await app.button("Next step").click();
  await expect(run).toContainText(/on entry to the loop.*True here/);
  await app.button("Last step").click();
  await expect(run).toContainText(/after pass 2.*total == 4.*False here/);

  await app.write(COUNT.replace("i + 1", "2 * i"));
  await app.button("Look for a failing run").click();
  await expect(app.proofs).toContainText("That proves nothing.");
});
