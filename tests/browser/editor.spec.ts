import { expect, test, unhinted } from "./support/fixtures";
import { required, serve } from "./support/server";

test("a syntax error is marked before Dafny answers, and the text stays", async ({
  app,
  context,
}) => {
  await context.route("**/api/check", () => {});
  await app.visit();
  const broken = "lemma L() {\n  /* 🎾 é */ assert 1 + ; <b>x</b>\n}\n";
  await app.write(broken);
  await expect(app.proofs).toContainText("The program has a syntax error.");
  await expect(app.editor.locator(".cm-lintRange-error").first()).toHaveText(";");
  await expect(app.repairButton).toBeDisabled();
  expect(await app.download()).toBe(broken);
});

test("Dafny's errors follow the typing, and lead to their place", async ({ app }) => {
  await app.visit();
  await app.write("lemma L() {\n  /* 🎾 é */ assert missing;\n}\n");
  await expect(app.proofs).toContainText("Dafny cannot read the program.");
  await expect(app.proofs).toContainText("unresolved identifier: missing");
  await expect(app.editor.locator(".cm-lintRange-error")).toHaveText("missing");

  await app.button("line 2").click();
  await app.page.keyboard.type("true; // ");
  await expect(app.member("L")).toContainText("Verified");
});

test("a member that Dafny passes over is not counted as verified", async ({ app }) => {
  await app.visit();
  await app.write(
    "lemma Easy() ensures 1 < 2 {}\nlemma {:verify false} Wrong() ensures 2 < 1 {}\n",
  );
  await expect(app.member("Easy")).toContainText("Verified");
  await expect(app.proofs).not.toContainText("Everything is verified.");
});

test("keywords, nested comments and names have different colours", async ({ app }) => {
  await app.visit();
  await app.write("lemma Name() /* a /* b */ lemma */");
  const colour = (text: string) =>
    app.editor.getByText(text, { exact: true }).evaluate((span) => getComputedStyle(span).color);
  const plain = await app.editor.evaluate((editor) => getComputedStyle(editor).color);
  expect(new Set([plain, await colour("lemma"), await colour("/* a /* b */ lemma */")]).size).toBe(
    3,
  );
});

test("typing over coloured text stays within the security policy", async ({ app }) => {
  await app.visit();
  await app.write("lemma L() {\n  // a remark\n  assert true;\n}");
  await app.editor.getByText("assert").dblclick();
  await app.page.keyboard.type("expect");
  await expect(app.editor).toContainText("expect true;");
  await app.page.keyboard.press("ControlOrMeta+a");
  await app.page.keyboard.type("method");
  await expect(app.editor).toHaveText("method");
});

test("an empty file is named as such", async ({ app }) => {
  await app.visit();
  await app.write("");
  await expect(app.proofs).toContainText("The file is empty.");
});

test("files are added, renamed, repaired across, removed and brought back", async ({ app }) => {
  const name = async (button: string, text: string): Promise<void> => {
    await app.button(button).click();
    await app.dialog.getByLabel("File name").fill(text);
    await app.page.keyboard.press("Enter");
  };
  await app.visit();
  await app.open({ "main.dfy": 'include "lib/court.dfy"\nlemma Easy() ensures 1 < 2 {}\n' });
  await expect(app.button("main.dfy")).toBeVisible();
  await name("Add a file", "main.dfy");
  await expect(app.dialog).toContainText("There is already a file named main.dfy.");
  await app.page.keyboard.press("Escape");
  await app.button("Add a file").click();
  await expect(app.dialog.getByLabel("File name")).toBeFocused();
  await app.page.keyboard.type("court\n");
  await expect(app.button("court.dfy")).toHaveAttribute("aria-current");
  await expect(app.editor).toBeFocused();
  await app.write(unhinted("two-players"));
  await name("Rename this file", "lib/court.dfy");

  await app.button("main.dfy").click();
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await app.button("Apply").click();
  await expect(app.button("lib/court.dfy")).toHaveAttribute("aria-current");
  await expect(app.proofs).toContainText("Everything is verified.");

  const text = await app.download();
  await app.button("Remove this file").click();
  await expect(app.button("lib/court.dfy")).toBeHidden();
  await app.button("Bring it back").click();
  expect(await app.download()).toBe(text);
});

test("the options and the version go to Dafny", { tag: "@needs-dafny-4-3" }, async ({ app }) => {
  const server = await serve(["--dafny", required("LAUREL_TEST_DAFNY_4_3")]);
  try {
    await app.visit(server.url);
    await app.write("function method Twice(n: nat): nat { 2 * n }\n");
    await expect(app.proofs).toContainText("Dafny cannot read the program.");
    await app.button("Options").click();
    await app.dialog.getByLabel("Dafny 3's function syntax").check();
    await app.dialog.getByLabel("Version").selectOption("Dafny 4.3.0");
    await app.button("Close").click();
    await expect(app.member("Twice")).toContainText("Verified");
    await expect(app.proofs).toContainText("Dafny 4.3.0");
  } finally {
    await server.stop();
  }
});
