import { expect, test } from "./support/fixtures";
import { serve } from "./support/server";

test("a dead proxy is named, loses no text, and is picked up again", async ({ app }) => {
  let server = await serve();
  try {
    await app.visit(server.url);
    await expect(app.proofs).toContainText(/Dafny \d/);
    await expect(app.repairButton).toBeEnabled();
    await server.stop();
    await app.write("lemma Kept() ensures 1 < 2 {}");
    await expect(app.proofs.getByRole("alert")).toContainText(`${server.url} cannot be reached`);

    server = await serve([], new URL(server.url).port);
    await expect(app.member("Kept")).toContainText("Verified");
    await app.page.reload();
    await expect(app.editor).toContainText("Kept");
  } finally {
    await server.stop();
  }
});

test("a proxy that is down on arrival is named, and the editor works", async ({ app, context }) => {
  await context.route("**/api/info", (route) =>
    route.fulfill({ status: 502, body: "Bad Gateway" }),
  );
  await app.visit();
  await expect(app.page.getByRole("alert")).toContainText("HTTP status 502");
  await app.write("lemma (");
  await expect(app.proofs).toContainText("syntax error");
  await context.unrouteAll();
  await expect(app.proofs).toContainText("Dafny cannot read the program.");
});

test("a search waits for a busy proxy, and carries its token", async ({ app, context }) => {
  await app.visit();
  await expect(app.repairButton).toBeEnabled();
  const statuses = [429, 503];
  const tokens = new Set<string | undefined>();
  await context.route("**/api/check", (route) => {
    tokens.add(route.request().headers()["laurel-token"]);
    const status = statuses.shift();
    return status ? route.fulfill({ status, json: { message: "Busy." } }) : route.continue();
  });
  await app.repair();
  await expect(app.candidates).toContainText("Verified by");
  expect(statuses).toEqual([]);
  expect([...tokens]).toEqual([expect.any(String)]);
});

test("a search that waits for another user says where it stands @needs-dafny-4", async ({
  app,
  server,
}) => {
  await app.visit();
  // No other test has this lemma, so its search is not answered from the cache.
  await app.write(`lemma Queued(s: seq<int>, n: nat) requires n <= |s|
    ensures multiset(s[..n]) + multiset(s[n..]) == multiset(s) {}`);
  await expect(app.member("Queued")).toContainText("Not proved");
  await expect(app.repairButton).toBeEnabled();
  // Each of these keeps Z3 busy until it reaches a limit, and the server has one worker.
  const slow = (_: unknown, n: number) =>
    `lemma Slow${n}(a: bv64, b: bv64, c: bv64) ensures a * (b + c) == a * b + a * c && (b != 0 ==> a / b * b + a % b == a) {}`;
  const files = [{ name: "slow.dfy", text: Array.from({ length: 40 }, slow).join("\n") }];
  const other = await fetch(`${server.url}api/check`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query: { files, scope: "everything" } }),
  });
  try {
    await app.repairButton.click();
    await expect(app.candidates).toContainText("you are number 1 in the queue");
  } finally {
    await other.body?.cancel();
  }
  await expect(app.candidates).toContainText("Verified by");
  await expect(app.candidates).not.toContainText("queue");
});

test("an answer that breaks off is no verdict", async ({ app, context }) => {
  const location = { file: 0, span: { start: 0, end: 0 } };
  const verdict = { name: "L", location, verdict: "proved", errors: [] };
  await context.route("**/api/check", (route) =>
    route.fulfill({ body: `${JSON.stringify({ verdict })}\n` }),
  );
  await app.visit();
  await expect(app.proofs.getByRole("alert")).toContainText("broke off");
  await expect(app.page.locator(".good")).toHaveCount(0);
});

test("a search outlives an answer that breaks off, as when a replica dies", async ({
  app,
  context,
}) => {
  await app.visit();
  await expect(app.repairButton).toBeEnabled();
  let checks = 0;
  await context.route("**/api/check", (route) =>
    ++checks === 1 ? route.fulfill({ body: '{"verdi' }) : route.continue(),
  );
  await app.repair();
  await expect(app.candidates).toContainText("Verified by");
  expect(checks).toBeGreaterThan(1);
});

test("a program that the proxy refuses gets the proxy's reason", async ({ app }) => {
  await app.visit();
  await app.write(`const deep := ${"(".repeat(5000)}1${")".repeat(5000)}`);
  await expect(app.proofs.getByRole("alert")).toContainText(/nest/);
});
