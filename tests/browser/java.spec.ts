import { readFile } from "node:fs/promises";
import { expectAccessible } from "./support/access";
import { expect, holdChecks, test } from "./support/fixtures";
import { openLink, sharedLink } from "./support/sharing";

const JAVA = "?view=contracts&language=java";

test("a Java class is annotated, mended and kept, and with no proofs is never called proved", async ({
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

  // With Dafny 2 there is no switch, and no proof either.
  for (const box of await page.getByLabel("Prove the clauses").all()) await box.uncheck();
  await app.button("Annotate").click();
  await expect(app.region("Proposal")).toContainText("Well formed, not proved");
  await expect(page.locator(".good")).toHaveCount(0);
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
  await app.visit(JAVA);
  await app.open({ "Été.java": text });
  await expect(app.region("Clauses")).toContainText("1 of 1 clause well formed.");
  expect(await app.download()).toBe(text);

  await page.getByLabel("The reference's clauses").fill("//@ ensures \\result == 1;");
  await app.button("Compare").click();
  await expect(app.region("Comparison")).toContainText("It allows the outcome \\result == ");
});

test("what was stored of Java opens: the lone file, a draft and a link", async ({ app, page }) => {
  const sample = (path: string) => readFile(`crates/${path}`, "utf8");
  const stored = {
    "laurel.java.1": await sample("web/samples/java-file-1.json"),
    "laurel.java.draft.1": await sample("web/samples/java-draft-1.json"),
  };
  await page.goto("icon.svg");
  await page.evaluate((all) => Object.assign(localStorage, all), stored);
  await app.visit(JAVA);
  expect(await app.download()).toBe("class Old {\r\n}");
  await app.button("Drafts").click();
  await expect(app.dialog.getByRole("listitem")).toHaveCount(2);
  await app.dialog.getByRole("button", { name: "Till.java, shop/Coin.java" }).click();
  expect(await app.download()).toBe("// café\nclass Coin {}\n");

  await app.button("Playground").click();
  await openLink(app, await sample("share/samples/link-2.txt"));
  await expect(app.region("Clauses")).toContainText("1 of 1 clause well formed.");
  await expect(app.button("shop/Coin.java")).toBeVisible();
});

test("a link carries Java, and leaves both of the reader's drafts alone", async ({
  app,
  page,
  context,
}) => {
  await context.route("**/api/check", () => {});
  await app.visit();
  await app.write("// my Dafny");
  await app.button("Contracts").click();
  await app.button("Java").click();
  await app.open({ "A.java": "class A { B b; }", "B.java": "class B {}" });
  await expect(app.editor).toHaveText("class B {}");
  await app.button("Share").click();
  const link = await sharedLink(app);
  expect(link).toContain("/#laurel2.");
  await app.button("Close").click();
  await app.write("// my Java");

  await app.button("Playground").click();
  await page.goto(link);
  await expect(app.editor).toHaveText("class A { B b; }");
  await page.reload();
  await expect(page.getByText("Your own draft is untouched.")).toBeVisible();
  await app.append(" // edited");
  await expect(page).not.toHaveURL(/#/);
  await page.reload();
  await expect(app.editor).toContainText("// edited");
  await app.button("Back to my draft").click();
  await expect(app.editor).toHaveText("// my Java");
  await page.goBack();
  await expect(app.editor).toContainText("// edited");
  await app.button("Playground").click();
  await expect(app.editor).toHaveText("// my Dafny");

  await app.visit(link.replace("#", "?view=embed#"));
  await expect(app.region("Clauses")).toContainText("There is no JML clause yet.");
});

test("a Java loop gets a proved contract, and a wrong one the input that breaks it", {
  tag: "@needs-dafny-4",
}, async ({ app, page, context }) => {
  const stock = `class Stock {
  static int add(int total, int steps) {
    if (steps <= 0) return total;
    for (int i = 0; i < steps; i++) {
      total++;
    }
    return total;
  }

  static void spawn() {
    new Thread().start();
  }

  static double same(double weight) {
    return weight;
  }
}
`;
  const till = `class Till {
  //@ requires 0 <= n && n <= 1000;
  //@ ensures \\result == n;
  static int count(int n) {
    int i = 0;
    while (i < n) {
      i++;
    }
    return i;
  }

  //@ ensures \\result > 0;
  static int atLeastZero(int x) {
    return x < 0 ? 1 : x;
  }
}
`;
  await app.visit(JAVA);
  await app.open({ "Stock.java": stock, "Till.java": till });
  await expect(app.region("Clauses")).toContainText("3 of 3 clauses well formed.");
  await app.button("Stock.java").click();
  await app.button("Prove").click();
  await expect(app.proofs).toContainText(/count.*Proved with new clauses.*atLeastZero.*Wrong/);
  await expect(app.proofs).toContainText("With x = 0, it returns 0.");
  await app.proofs.getByRole("button", { name: "Till.java:12" }).click();
  expect(await app.download()).toBe(till);
  await app.button("Add the new clauses").click();
  await expect(app.editor).toContainText(/maintaining|loop_invariant/);

  // The search says how far it is, and outlasts a change of view.
  const proposal = app.region("Proposal");
  const release = await holdChecks(context);
  await app.button("Annotate").click();
  await expect(proposal).toContainText("Looking for a contract for Stock.add(int, int).");
  await app.button("Similarity").click();
  release();
  await app.button("Contracts").click();
  await expect(proposal.locator(".repair-card.good")).toContainText(/add.*Proved.*ensures/);
  await expect(proposal.locator(".repair-card:not(.good)")).toContainText(/same.*not proved/);
  await expect(proposal).toContainText("Nothing was found to say of Stock.spawn().");
  await expectAccessible(page);
  await app.button("Apply").click();
  await expect(app.editor).toContainText(/ensures.*int add.*(maintaining|loop_invariant)/);
});
