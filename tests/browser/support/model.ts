// A real proxy in front of a stand-in model, whose reply never says where its hint goes.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen, type Server, serve } from "./server";

export const HINT = "assert s[..n] + s[n..] == s;";

export interface ModelProxy extends Server {
  /** The last message of each request that has reached the model. */
  questions: string[];
}

export async function serveWithModel(): Promise<ModelProxy> {
  const questions: string[] = [];
  const model = createServer(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { content: string }[] };
    questions.push(messages.at(-1)?.content ?? "");
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content: HINT } }] }));
  });
  const server = await serve(["--model", "llama.cpp", "--model-url", `${await listen(model)}v1`]);
  const stop = async (): Promise<void> => {
    await server.stop();
    model.close();
  };
  return { url: server.url, questions, stop };
}
