import { readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { Playground } from "./playground";
import { type Server, serve } from "./server";

interface PerTest {
  /** The page, not yet visited. The test fails if it throws or breaks its security policy. */
  app: Playground;
}

interface PerRun {
  server: Server;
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
  baseURL: ({ server }, use) => use(server.url),
  app: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      // Typing over coloured text makes Chromium itself try a style attribute, to no effect.
      const fault = /^(?!Applying inline style).*(Content Security Policy|panicked)/;
      if (fault.test(message.text())) faults.push(message.text());
    });
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
});

export { expect };

/** A program from tests/cases, without the lines that hold its hints. */
export function unhinted(name: string): string {
  const text = readFileSync(new URL(`../../cases/${name}.dfy`, import.meta.url), "utf8");
  return text.replace(/^.*\/\/ HINT.*\n/gm, "");
}
