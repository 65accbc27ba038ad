// What the editor knows of names, layout and beginners' slips.

import { expect, test } from "./support/fixtures";
import { fragment } from "./support/sharing";

const files = [
  { name: "main.dfy", text: "method Use(crates: nat) {\n  var weight := Twice(crates);\n  \n}\n" },
  {
    name: "lib.dfy",
    text: "\n// Two of each.\nfunction Twice(n: nat): nat\n  ensures Twice(n) >= n\n{ 2 * n }\n",
  },
];

test("a name has a hover, a definition and completions", async ({ app, page, context }) => {
  await context.route("**/api/check", () => {});
  await app.visit(fragment({ files }));
  const lines = app.editor.locator(".cm-line");
  const card = page.locator(".cm-meaning");
  const pointAt = async (column: number) => {
    const { width } = (await app.editor.getByText("var").boundingBox()) ?? { width: 0 };
    await lines.nth(1).hover({ position: { x: (width / 3) * (column + 1), y: 10 } });
  };
  // The first movement only fetches the code.
  await expect(async () => {
    await pointAt(17);
    await pointAt(18);
    await expect(card).toBeVisible({ timeout: 2000 });
  }).toPass();
  await expect(card).toHaveText("function Twice(n: nat): nat ensures Twice(n) >= nTwo of each.");
  await pointAt(25);
  await expect(card).toHaveText("crates: nat");

  await lines.nth(2).click();
  await page.keyboard.type("print we");
  await expect(page.getByRole("option").first()).toHaveText(/^weight/);
  await page.getByRole("option").first().click();
  await expect(lines.nth(2)).toHaveText("print weight");
  await page.keyboard.press("F12");
  await expect(app.editor.locator(".cm-activeLine")).toContainText("var weight");

  await pointAt(18);
  await page.keyboard.down("ControlOrMeta");
  await page.mouse.down();
  await page.mouse.up();
  await page.keyboard.up("ControlOrMeta");
  await expect(app.button("lib.dfy")).toHaveAttribute("aria-current");
  await expect(app.editor.locator(".cm-activeLine")).toContainText("function Twice");
});

test("Dafny's formatter keeps a file's line breaks, and is undone by one key", {
  tag: "@needs-dafny-4",
}, async ({ app, page }) => {
  const text = "\ufeff// é\r\nmethod M() {\r\nprint 1;\r\n    }\r\n";
  await app.visit(fragment({ files: [{ name: "a.dfy", text }] }));
  await expect(app.member("M")).toContainText("Verified");
  await app.button("Format this file").click();
  await expect(page).not.toHaveURL(/#/);
  expect(await app.download()).toBe("\ufeff// é\r\nmethod M() {\r\n  print 1;\r\n}\r\n");
  await page.keyboard.press("ControlOrMeta+z");
  expect(await app.download()).toBe(text);
});

test("a beginner's syntax error gets a plain sentence beside Dafny's", {
  tag: "@needs-dafny-4",
}, async ({ app }) => {
  await app.visit();
  for (const [program, advice] of [
    ["method M() {\n  assert 1 == ;\n}", "Something is missing after ==."],
    ["method M() {\n  assert\u00a0true;\n}", "a no-break space"],
    ["method M() {\n  print “hi”;\n}", "“ is a curly quote"],
    ["lemma L(x: int) ensures x ≤ x {}", "Type <= in its place."],
    ["method M() {\n  var x := 1\n  print x;\n}", "lacks its ;"],
    ["method M() {\n  var x := 1;\n  x = 2;\n}", "Write := to assign"],
    ["method M() {\n  var x := 1;\n  x++;\n}", "no ++ or +="],
    ["method M() {\n  int x := 1;\n}", "The type comes after the name"],
    ["lemma L(a: bool) ensures a or !a {}", "Write ||."],
    ["function F(a: bool): int { if a { 1 } else { 2 } }", "write if c then a else b"],
    ["method M() {\n  if true {\n}\n", "is probably not closed"],
  ] as const) {
    await app.write(program);
    await expect(app.proofs).toContainText("Dafny cannot read the program.");
    await expect.soft(app.proofs).toContainText(advice);
  }
});
