import { readFileSync } from "node:fs";
import { type BrowserContext, test as base, expect } from "@playwright/test";
import { SHIPPED } from "./course";
import { type ModelProxy, serveWithModel } from "./model";
import { Playground } from "./playground";
import { type Server, serve } from "./server";

interface PerTest {
  /** The page, not yet visited. The test fails if it throws or breaks its security policy. */
  app: Playground;
  /** The proxy with a model, which has had no question in this test. */
  withModel: ModelProxy;
}

// A new server is a cold Dafny, so tests share these, each started at its first use. They are all
// declared here because Playwright starts afresh for a file whose set of them differs.
interface PerRun {
  server: Server;
  /** The address of a proxy with the course that is shipped. */
  course: string;
  modelProxy: ModelProxy;
}

export const test = base.extend<PerTest, PerRun>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
    async ({}, use) => {
      const server = await serve();
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  course: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
    async ({}, use) => {
      const server = await serve(["--course", SHIPPED]);
      await use(server.url);
      await server.stop();
    },
    { scope: "worker" },
  ],
  modelProxy: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
    async ({}, use) => {
      const proxy = await serveWithModel();
      await use(proxy);
      await proxy.stop();
    },
    { scope: "worker" },
  ],
  withModel: ({ modelProxy }, use) => {
    modelProxy.questions.length = 0;
    return use(modelProxy);
  },
  baseURL: ({ server }, use) => use(server.url),
  app: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (/Content Security Policy|panicked/.test(message.text())) faults.push(message.text());
    });
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
});

export { expect };

/** Keeps every check from Dafny until the function that it gives is called. */
export async function holdChecks(context: BrowserContext): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await context.route("**/api/check", (route) => released.then(() => route.continue()));
  return release;
}

/** A program from tests/cases, without the lines that hold its hints. */
export function unhinted(name: string): string {
  const text = readFileSync(new URL(`../../cases/${name}.dfy`, import.meta.url), "utf8");
  return text.replace(/^.*\/\/ HINT.*\n/gm, "");
}
