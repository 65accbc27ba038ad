import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";

test("a Java class is annotated, mended and kept, and never called verified", async ({
  app,
  page,
}) => {
  const fetched: string[] = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  await app.visit("?view=contracts");
  await expect(app.button("Open an example")).toBeVisible();
  expect(fetched.join()).not.toContain("java");

  await app.button("Java").click();
  const clauses = app.region("Clauses");
  await expect(clauses).toContainText("0 of 2 clauses well formed.");
  expect(fetched.join()).toContain("java_bg.wasm");
  await app.button("Apply quick fixes").click();
  await expect(clauses).toContainText("2 of 2 clauses well formed.");

  await app.button("Annotate").click();
  await expect(app.region("Proposal")).toContainText("Well formed, not proved");
  await expect(app.editor).not.toContainText("requires room > 0;");
  await expectAccessible(page);
  await app.button("Apply").click();
  await expect(app.editor).toContainText("//@ requires room > 0;");
  await expect(clauses).toContainText(/(\d\d) of \1 clauses well formed/);
  await expect(page.locator("main")).not.toContainText("Verified");

  const annotated = await app.download();
  await page.reload();
  await expect(clauses).toContainText("well formed");
  expect(await app.download()).toBe(annotated);
});

test("a Java file keeps its bytes, and its contract is compared by Dafny", async ({
  app,
  page,
}) => {
  const text =
    "\uFEFFclass Été {\r\n\t//@ ensures \\result >= 0;\r\n\tint f(int x) { return 1; }\r\n}";
  await app.visit("?view=contracts&language=java");
  await app.open({ "Été.java": text }, "Open a Java file");
  await expect(app.region("Clauses")).toContainText("1 of 1 clause well formed.");
  expect(await app.download()).toBe(text);

  await page.getByLabel("The reference's clauses").fill("//@ ensures \\result == 1;");
  await app.button("Compare").click();
  await expect(app.region("Comparison")).toContainText("It allows the outcome \\result == ");
});

test("a Java file that was stored in format 1 opens", async ({ app, page }) => {
  const stored = String.raw`{"name":"Old.java","text":"class Old {\r\n}"}`;
  await page.addInitScript((json) => localStorage.setItem("laurel.java.1", json), stored);
  await app.visit("?view=contracts&language=java");
  expect(await app.download()).toBe("class Old {\r\n}");
});

test("a Java loop is proved, and a wrong contract gets the input that breaks it", {
  tag: "@needs-dafny-4",
}, async ({ app, page }) => {
  await app.visit("?view=contracts&language=java");
  const text = `class Stock {
  //@ requires 0 <= n && n <= 1000;
  //@ ensures \\result == 2 * n;
  static int pairs(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
      total += 2;
    }
    return total;
  }

  //@ ensures \\result > 0;
  static int atLeastZero(int x) {
    return x < 0 ? 1 : x;
  }
}
`;
  await app.open({ "Stock.java": text }, "Open a Java file");
  await expect(app.region("Clauses")).toContainText("3 of 3 clauses well formed.");
  await app.button("Prove").click();
  await expect(app.proofs).toContainText(/pairs.*Proved with new clauses.*atLeastZero.*Wrong/);
  await expect(app.proofs).toContainText("With x = 0, it returns 0.");
  await expectAccessible(page);
  expect(await app.download()).toBe(text);
  await app.button("Add the new clauses").click();
  await expect(app.editor).toContainText(/maintaining|loop_invariant/);
});
