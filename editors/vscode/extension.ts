// Starts `laurel lsp`. VS Code loads this only in a trusted workspace, as package.json asks.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
/** The latest restart. Each waits for the one before, so that no server is left running. */
let restarted: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("laurel.restart", restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("laurel")) void restart();
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarted.then(stop);
}

function restart(): Promise<void> {
  restarted = restarted.then(stop).then(start);
  return restarted;
}

async function start(): Promise<void> {
  const settings = workspace.getConfiguration("laurel");
  const command = settings.get<string>("path") || "laurel";
  const args = ["lsp", ...settings.get<string[]>("arguments", [])];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "dafny" }));
  client = new LanguageClient("laurel", "Laurel", { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(
      `Laurel could not run "${command}". Install it, or see the settings laurel.path and laurel.arguments.`,
    );
  }
}

async function stop(): Promise<void> {
  // A client whose server never started, or has gone, refuses to stop.
  await client?.dispose().catch(() => {});
  client = undefined;
}
