// A real `laurel serve`, on a port of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Server as HttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";

export interface Server {
  /** Ends in `/`. */
  url: string;
  stop(): Promise<void>;
}

export function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set; \`cargo xtask test\` sets it`);
  return value;
}

/** Serves the page embedded in LAUREL_BIN or, if LAUREL_TEST_PAGE names a folder, that one. */
export async function serve(flags: string[] = [], port = "0"): Promise<Server> {
  const folder = process.env.LAUREL_TEST_PAGE;
  const child = spawn(
    required("LAUREL_BIN"),
    [
      ...["serve", "--port", port, "--dafny", required("LAUREL_TEST_DAFNY")],
      ...(folder ? ["--page", folder] : []),
      // A server starts all its workers at once, and each is a Dafny to wait for.
      ...(flags.some((flag) => flag.startsWith("--workers")) ? [] : ["--workers", "1"]),
      ...flags,
    ],
    { stdio: ["ignore", "pipe", "pipe"] },
  );
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const exited = once(child, "close");
  const stop = async (): Promise<void> => {
    child.kill();
    await exited;
  };
  for await (const line of createInterface(child.stdout)) {
    const origin = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (origin) {
      child.stdout.resume();
      return { url: `${origin}/`, stop };
    }
  }
  await exited;
  throw new Error(`laurel serve ended without an address:\n${log}`);
}

/** Starts a stand-in server on a free port, and gives its address, which ends in `/`. */
export async function listen(server: HttpServer): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
