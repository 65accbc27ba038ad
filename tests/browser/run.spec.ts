// Running a program: what it prints, how it is ended, and what it cannot reach.

import { createServer } from "node:http";
import { expectAccessible } from "./support/access";
import { expect, test } from "./support/fixtures";
import { listen } from "./support/server";
import { fragment } from "./support/sharing";

const PROGRAM = `method Main() {
  print "<b>é</b> ", 0x1_0000_0000 * 0x1_0000_0000, " ", {1}, "\\n";
  assert 1 == 2;
  expect 1 + 1 == 3, "arithmetic";
}
method {:test} Sound() { expect 1 < 2; }
method {:test} Unsound() { expect 2 < 1; }
`;

test("Main and the tests run when asked, and a failed expect leads to its line", {
  tag: "@needs-dafny-4",
}, async ({ app, context }) => {
  const asked: string[] = [];
  context.on("request", (request) => asked.push(request.url()));
  await app.visit(fragment({ files: [{ name: "src/café.dfy", text: PROGRAM }] }));
  await expect(app.member("Main")).toContainText("Not proved");
  expect(asked.join()).not.toMatch(/convert|runner/);

  await app.button("Run").click();
  await expect(app.output).toContainText("It halted at an expect that failed.");
  await expect(app.output.locator("pre")).toContainText("<b>é</b> 18446744073709551616 {1}");
  await expect(app.output).toContainText("Not verified");
  await expectAccessible(app.page);
  await app.output.getByRole("button", { name: "line 4" }).click();
  await expect(app.editor.locator(".cm-activeLine")).toContainText("arithmetic");

  await app.button("Run tests").click();
  await expect(app.output).toContainText(/Sound: PASSED.*Unsound: FAILED/s);
  await expect(app.output.getByRole("listitem")).toHaveText([/^line 7/]);

  await app.write('method {:extern "fetch"} Fetch()\nmethod Main() { Fetch(); }');
  await expect(app.output).toContainText("Of an earlier text");
  await app.button("Run").click();
  await expect(app.output).toContainText("line 1: a program with {:extern} cannot be run here");
  await app.write("lemma L() {}");
  await app.button("Run").click();
  await expect(app.output).toContainText("There is nothing to run.");
});

// No Dafny program that is admitted translates to these, so the proxy's answer is stood in for.
test.describe("a script", () => {
  let script = "";
  test.beforeEach(async ({ app, context }) => {
    await context.route("**/api/check", () => {});
    await context.route("**/api/convert", (route) => route.fulfill({ json: { text: script } }));
    await context.route("**/api/info", async (route) => {
      const info = await (await route.fetch()).json();
      await route.fulfill({ json: { ...info, dafny: [{ major: 4, minor: 3, patch: 0 }] } });
    });
    await app.visit();
    await app.write("// secret\nmethod Main() {}\nmethod {:test} T() {}");
    await expect(app.button("Tests need a newer Dafny")).toBeVisible();
  });

  test("is ended by Stop, by time, by its output and by a crash", async ({ app, page }) => {
    const run = async (source: string, ending: string) => {
      script = source;
      await app.button("Run").click();
      await expect(app.output).toContainText(ending);
    };
    await run('process.stdout.write("begun"); for (;;);', "begun");
    await app.button("Stop").click();
    await expect(app.output).toContainText("Stopped.");
    await expect(page.locator("iframe")).toHaveCount(0);

    await run('for (;;) process.stdout.write("x".repeat(999));', "100,000 characters");
    expect(await app.output.locator("pre").textContent()).toHaveLength(100_000);
    await run("(function f() { f(); })();", "It recursed too deeply.");
    await run('require("fs");', 'it needs the module "fs"');

    await page.clock.install();
    await run('process.stdout.write("again"); for (;;);', "again");
    await page.clock.fastForward(30_000);
    await expect(app.output).toContainText("It was stopped after 30 seconds.");
  });

  for (const host of ["the proxy", "a host that sends no policy"]) {
    test(`reaches neither the network nor the drafts, on ${host}`, async ({ page, context }) => {
      if (host !== "the proxy") {
        await context.route("**/runner.html", async (route) =>
          route.fulfill({ body: await (await route.fetch()).text(), contentType: "text/html" }),
        );
      }
      let connections = 0;
      const listener = createServer((_, response) => response.end("reached"));
      listener.on("connection", () => connections++);
      const url = JSON.stringify(await listen(listener));
      script = `
        const done = finish;
        finish = () => {};
        const opened = (it) => new Promise((yes, no) => { it.onopen = it.onsuccess = yes; it.onerror = no; });
        const attempts = {
          fetch: () => fetch(${url}, { mode: "no-cors" }),
          xhr: () => { const it = new XMLHttpRequest(); it.open("GET", ${url}, false); it.send(); },
          importScripts: () => importScripts(${url}),
          import: () => import(${url}),
          socket: () => opened(new WebSocket(${url}.replace("http", "ws"))),
          events: () => opened(new EventSource(${url})),
          drafts: () => localStorage.length,
          database: () => opened(indexedDB.open("a")),
          caches: () => caches.keys(),
          page: () => parent.document,
        };
        (async () => {
          for (const [name, attempt] of Object.entries(attempts)) {
            try { await attempt(); process.stdout.write(name + " got through; "); } catch {}
          }
          process.stdout.write("origin " + origin);
          done();
        })();`;
      // The refusals are logged, which the `app` fixture would take for faults of the page.
      page.removeAllListeners("console");
      await page.getByRole("button", { name: "Run", exact: true }).click();
      const output = page.getByRole("region", { name: "Output" });
      await expect(output).toContainText("Finished.");
      await expect(output.locator("pre")).toHaveText("origin null");
      expect(connections).toBe(0);
      listener.close();
    });
  }
});
