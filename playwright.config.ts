import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests/browser",
  // Each has a `laurel serve` for its tests. One would leave a core idle whenever a test waits.
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Backstops for a loaded machine. No test passes or fails by how fast it is.
  timeout: 300_000,
  expect: { timeout: Number(process.env.LAUREL_TEST_PATIENCE_MS ?? 180_000) },
  use: {
    viewport: { width: 1440, height: 900 },
    // Without a graphics card, a spinner costs the processor time that Dafny is waiting for.
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.LAUREL_CHROMIUM },
  },
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    { name: "speed", testMatch: "speed.ts" },
    { name: "screenshot", testMatch: "screenshot.ts" },
  ],
});
