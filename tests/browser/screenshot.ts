// Makes the README's picture: `npm run screenshot`, with the variables that the tests need.

import { expect, test } from "./support/fixtures";

test.use({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 });

test("docs/images/playground.png", async ({ app }) => {
  await app.visit();
  await app.repair();
  await expect(app.candidates).toContainText("Verified by");
  await app.page.mouse.move(0, 0);
  await app.page.screenshot({ path: "docs/images/playground.png" });
});
