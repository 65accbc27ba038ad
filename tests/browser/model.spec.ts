import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test as base, expect, unhinted } from "./support/fixtures";
import type { Playground } from "./support/playground";
import { listen, serve } from "./support/server";

interface Hosted {
  url: string;
  /** The messages of each request that has reached the model. */
  prompts: string[][];
}

/** A real proxy in front of a stand-in for a hosted model, which always gives one wrong hint. */
const test = base.extend<{ hosted: Hosted }>({
  hosted: async ({ context }, use) => {
    const prompts: string[][] = [];
    const model = createServer(async (request, response) => {
      const { messages } = (await json(request)) as { messages: { content: string }[] };
      prompts.push(messages.map(({ content }) => content));
      const content = "```dafny\nassert key !in table;\n```";
      response.setHeader("content-type", "application/json");
      response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content } }] }));
    });
    const address = `${await listen(model)}v1`;
    const server = await serve([
      "--model",
      "llama.cpp",
      "--model-url",
      address,
      "--class-code",
      "oak",
    ]);
    // The proxy knows that the stand-in is on this machine, so the page is told otherwise.
    await context.route("**/api/info", async (route) => {
      const info = await (await route.fetch()).json();
      info.model.hosted_at = "models.example";
      await route.fulfill({ json: info });
    });
    await use({ url: server.url, prompts });
    await server.stop();
    model.close();
  },
});

async function agree(app: Playground, classCode: string): Promise<void> {
  await app.proofs.getByLabel("Also ask").click();
  await expect(app.dialog).toContainText("models.example");
  await app.dialog.getByLabel("Class code").fill(classCode);
  await app.button("Agree").click();
  await expect(app.proofs.getByLabel("Also ask")).toBeChecked();
}

test("a hosted model gets nothing until the user agrees, and then the prompt shown", async ({
  app,
  hosted,
}) => {
  await app.visit(hosted.url);
  await app.write(unhinted("false-claim"));
  await expect(app.repairButton).toContainText("Grows");
  await app.button("Show the prompt").click();
  await expect(app.dialog).toContainText("Not sent.");
  const shown = await app.dialog.locator("pre").allTextContents();
  await app.button("Close").click();

  await app.proofs.getByLabel("Also ask").click();
  await app.button("Not now").click();
  await expect(app.proofs.getByLabel("Also ask")).not.toBeChecked();
  await app.repair();
  expect(hosted.prompts).toEqual([]);

  await agree(app, "oak");
  await app.repair();
  expect(hosted.prompts[0]).toEqual(shown);
  await expect(app.candidates.locator(".candidate").first()).toContainText(
    /assert key !in table;.+Model: sample 1/,
  );

  // With a wrong code the model fails, and the synthesiser's repair still arrives.
  await app.proofs.getByLabel("Also ask").uncheck();
  await agree(app, "elm");
  await app.write(unhinted("two-players"));
  await expect(app.repairButton).toContainText("TwoPlayers");
  await app.repair();
  await expect(app.candidates).toContainText(/The model did not help\. .*class code/);
  await expect(app.candidates).toContainText("Verified by");
});

test("each of the six variants has a prompt of its own", async ({ app }) => {
  await app.visit();
  await app.button("Show the prompt").click();
  const prompts = new Set<string>();
  for (let index = 0; index < 6; index++) {
    await app.dialog.getByLabel("Variant").selectOption({ index });
    await expect(app.dialog).toContainText("Not sent.");
    prompts.add(await app.dialog.getByLabel("Messages").innerText());
  }
  expect(prompts.size).toBe(6);
});
