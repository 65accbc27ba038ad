// Makes the manual's pictures: `npm run screenshot`, with the variables that the tests need.

import { readFile } from "node:fs/promises";
import { SHIPPED, Student } from "./support/course";
import { expect, test } from "./support/fixtures";
import { serve } from "./support/server";

test.use({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 });

test("docs/images/playground.png", async ({ app }) => {
  await app.visit();
  await app.repair();
  await expect(app.candidates).toContainText("Verified by");
  await app.page.mouse.move(0, 0);
  await app.page.screenshot({ path: "docs/images/playground.png" });
});

test("docs/images/course.png", async ({ page }) => {
  const server = await serve(["--course", SHIPPED]);
  const student = new Student(page);
  await student.begin(server.url, "A first assertion");
  await student.replace("/*{*/", "6");
  await student.button("Next exercise").click();
  await student.exercise("Searching an array").click();
  await student.climb("Give me a hint", "Where");
  await student.climb("Tell me more", "A loop invariant");
  await student.climb("Tell me more", "A similar proof");
  await page.mouse.move(0, 0);
  await page.screenshot({ path: "docs/images/course.png" });
  await server.stop();
});

test("docs/images/make-exercise.png", async ({ app }) => {
  const solved = await readFile(`${SHIPPED}/15-ballots.dfy`, "utf8");
  await app.visit();
  await app.open({ "ballots.dfy": solved.replace(/^ *\/\/.*\n/gm, "").trimStart() });
  await app.button("Make an exercise").click();
  await expect(app.dialog).toContainText("The starter fails");
  await app.dialog.screenshot({ path: "docs/images/make-exercise.png" });
});

test("docs/images/contracts.png", async ({ app, page }) => {
  await app.visit("?view=contracts");
  await app.button("Open an example").click();
  await app.button("Propose a contract").click();
  await expect(app.button("Apply")).toBeVisible();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: "docs/images/contracts.png" });
});

test("docs/images/java.png", async ({ app, page }) => {
  await app.visit("?view=contracts&language=java");
  await app.button("Apply quick fixes").click();
  await app.button("Annotate").click();
  await expect(app.button("Apply")).toBeVisible();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: "docs/images/java.png" });
});
