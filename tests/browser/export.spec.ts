import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { expectAccessible } from "./support/access";
import { test as base, expect } from "./support/fixtures";
import { listen, serve } from "./support/server";
import { fragment, laurel, sharedLink } from "./support/sharing";

const PATH = "/course/week-3/";
const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

interface Host {
  url: string;
  server: Server;
  /** The paths that were asked for and are not in the export. */
  strays: string[];
}

const test = base.extend<{ host: Host }, { exported: string }>({
  exported: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
    async ({}, use) => {
      const folder = await mkdtemp(join(tmpdir(), "laurel-export-"));
      const page = process.env.LAUREL_TEST_PAGE;
      const examples = ["--only", "playlist", "--only", "cut-the-deck"];
      await laurel("export", folder, ...examples, ...(page ? ["--page", page] : []));
      await use(folder);
      await rm(folder, { recursive: true });
    },
    { scope: "worker", timeout: 300_000 },
  ],
  // A static host that knows nothing of the playground, and lets the browser cache nothing.
  host: async ({ exported }, use) => {
    const [files, strays] = [await readdir(exported, { recursive: true }), [] as string[]];
    const server = createServer(async (request, response) => {
      const path = (request.url ?? "").replace(/\?.*/, "").replace(/\/$/, "/index.html");
      const file = files.find((file) => PATH + file === path);
      if (!file) strays.push(path);
      response.writeHead(file ? 200 : 404, {
        "cache-control": "no-store",
        "content-type": TYPES[extname(path)] ?? "text/plain",
      });
      response.end(file && (await readFile(join(exported, file))));
    });
    await use({ url: new URL(PATH, await listen(server)).href, server, strays });
    server.close();
    server.closeAllConnections();
  },
});

// A made-up name for this machine, which the browser does not trust as it does localhost.
test.use({
  launchOptions: {
    executablePath: process.env.LAUREL_CHROMIUM,
    args: ["--host-resolver-rules=MAP lecture-hall.test 127.0.0.1", "--no-proxy-server"],
  },
});

test("an export works under a sub-path and, after one visit, with its host gone", async ({
  app,
  host,
}) => {
  const { page } = app;
  await app.visit(host.url);
  await expect(page.getByText("This site runs no Dafny.")).toBeVisible();
  await expect(app.candidates).toContainText("Recorded with Dafny");
  await expectAccessible(page);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  expect(host.strays).toEqual([]);
  host.server.close();
  host.server.closeAllConnections();

  await page.reload();
  await app.button("Examples").click();
  await app.dialog.getByRole("button", { name: "Cutting a deck" }).click();
  await expect(app.candidates).toContainText("Recorded with Dafny");
  await app.button("Present").click();
  await page.keyboard.press("End");
  await expect(app.dialog.locator(".listing .added")).toContainText("assert");
  await expect(app.dialog.locator("footer")).toContainText("Recording");
  await expect(page.locator(".good")).toHaveCount(0);
  await page.keyboard.press("Escape");
  await app.button("Prompts").click();
  await expect(page.locator(".variants .error:not(:empty)")).toHaveCount(2);

  await page.goto(`${host.url}index.html?view=variants${fragment()}`);
  await expect(page.locator(".variants .question").last()).toContainText("lemma Halves");
  await app.button("Similarity").click();
  await expect(page.locator(".alignment")).toContainText("lemma Halves");
  await app.button("Examples").click();
  await app.dialog.getByRole("button", { name: "Cutting a deck" }).click();
  await expect(page.locator(".alignment")).toBeVisible();
  await expect(page.locator(".alignment")).not.toContainText("lemma Halves");

  await app.visit(`${host.url}?view=embed${fragment()}`);
  await expect(app.button("Connect to a proxy")).toBeVisible();
});

test("the reader points an export at a proxy", async ({ app, host }) => {
  const proxy = await serve(["--no-sandbox", "--allow-origin", new URL(host.url).origin]);
  try {
    await app.visit(host.url);
    await app.button("Apply").click();
    await expect(app.proofs).toContainText("Not checked.");
    await app.button("Connect to a proxy").click();
    await app.dialog.getByLabel("Address").fill(`${proxy.url}index.html`);
    await app.button("Connect").click();
    await expect(app.proofs).toContainText("Everything is verified.");
    await app.page.reload();
    await expect(app.proofs).toContainText("Everything is verified.");
    await app.button("Disconnect").click();
    await expect(app.proofs).toContainText("Not checked.");
  } finally {
    await proxy.stop();
  }
});

test("a proxy that does not serve the site is told from one that is down", async ({
  app,
  host,
  server,
}) => {
  await app.visit(host.url);
  await app.button("Connect to a proxy").click();
  await app.dialog.getByLabel("Address").fill(server.url);
  await app.button("Connect").click();
  await expect(app.page.getByRole("alert")).toContainText(
    `laurel serve --allow-origin ${new URL(host.url).origin}`,
  );
});

test("with no Dafny, a report has the recorded errors or says that it has none", async ({
  app,
  context,
  host,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.visit(host.url);
  await expect(app.candidates).toContainText("Recorded with Dafny");
  await app.button("Share").click();
  await app.button("Copy as Markdown").click();
  await expect(app.dialog).toContainText("Copied the report.");
  expect(await app.page.evaluate(() => navigator.clipboard.readText())).toContain("Error:");
  await app.button("Close").click();
  await app.append("// edited");
  await app.button("Share").click();
  await app.button("Copy as Markdown").click();
  await expect(app.dialog).toContainText("Dafny has not checked this text");
});

test("on plain HTTP a link is copied with no clipboard API", async ({ app, host }) => {
  await app.visit(host.url.replace("127.0.0.1", "lecture-hall.test"));
  expect(
    await app.page.evaluate(() => "clipboard" in navigator || "serviceWorker" in navigator),
  ).toBe(false);
  await expect(app.candidates).toContainText("Recorded with Dafny");
  await app.button("Share").click();
  await expect(app.dialog).not.toContainText("localhost");
  await app.dialog.getByLabel("Include the recorded run").check();
  await app.button("Copy link").click();
  await expect(app.dialog).toContainText("Copied the link.");
  await expect(app.button("Copy link")).toBeFocused();
  const link = await sharedLink(app);
  await app.button("Close").click();

  await app.button("Open").click();
  await app.page.keyboard.press("ControlOrMeta+v");
  await expect(app.dialog.getByLabel("Link")).toHaveValue(link);
  await app.page.keyboard.press("Enter");
  await expect(app.page.getByText("Opened from a link.")).toBeVisible();
});
