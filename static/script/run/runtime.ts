// What Dafny's JavaScript expects of Node.js. It goes ahead of the program, in the same worker.

import BigNumber from "bignumber.js";
import type { Message } from "./run";

const send: (message: Message) => void = postMessage.bind(self);

const process = {
  argv: ["dafny", "program"],
  exitCode: 0,
  stdout: {
    write(text: unknown): void {
      if (text !== "") send({ output: String(text) });
    },
  },
};

const modules: Record<string, unknown> = { "bignumber.js": BigNumber, process };

Object.assign(globalThis, {
  process,
  require(name: string): unknown {
    if (Object.hasOwn(modules, name)) return modules[name];
    throw new Error(`it needs the module "${name}", which a browser lacks`);
  },
  finish: () => send({ exitCode: process.exitCode }),
});
