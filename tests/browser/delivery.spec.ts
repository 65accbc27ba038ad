import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, test } from "./support/fixtures";
import { Playground } from "./support/playground";

/** The size of a response's body as it crosses the wire. */
function compressedSize(url: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const headers = { "accept-encoding": "gzip" };
    get(url, { headers }, (body) => resolve(buffer(body).then(({ length }) => length))).on(
      "error",
      reject,
    );
  });
}

test("the first load is under 700 KB compressed @needs-release", async ({
  app,
  context,
  server,
}) => {
  const fetched = new Set<string>();
  context.on("request", (request) => {
    if (request.method() === "GET") fetched.add(request.url());
  });
  const load = async () => {
    const sizes = await Promise.all([...fetched].map(compressedSize));
    return sizes.reduce((sum, size) => sum + size);
  };
  await app.visit();
  await expect(app.repairButton).toBeEnabled();
  const first = await load();
  expect(first).toBeLessThan(700_000);

  await app.repair();
  console.log(`The first load is ${first} bytes. The first search adds ${(await load()) - first}.`);
  expect([...fetched].filter((url) => !url.startsWith(server.url))).toEqual([]);
});

test("a search whose code could not be fetched says so, and can be tried again", async ({
  page,
  context,
}) => {
  // The worker's failure is an error on the page, which `app` would not allow.
  const app = new Playground(page);
  await context.route("**/search_bg.wasm", (route) => route.abort(), { times: 1 });
  await app.visit();
  await app.repairButton.click();
  await expect(app.page.getByText("could not be fetched from the server")).toBeVisible();
  await app.repair();
});

test("it works under a sub-path, on plain HTTP that is not localhost", async ({
  app,
  context,
  server,
}) => {
  // Every request for this name is answered here, by the test's own server.
  const hall = "http://lecture-hall.test/course/laurel/";
  await context.route("**", async (route) => {
    expect(route.request().url()).toContain(hall);
    const url = route.request().url().replace(hall, server.url);
    const headers = { ...route.request().headers(), origin: new URL(server.url).origin };
    await route.fulfill({ response: await route.fetch({ url, headers }) });
  });
  await app.visit(hall);
  expect(await app.page.evaluate(() => isSecureContext)).toBe(false);
  await app.repair();
  await app.button("Apply").click();
  await expect(app.proofs).toContainText("Everything is verified.");
});
