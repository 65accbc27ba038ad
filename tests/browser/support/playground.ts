// The page as a user finds their way around it.

import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";

export class Playground {
  readonly editor: Locator;
  readonly proofs: Locator;
  readonly placeholder: Locator;
  readonly examples: Locator;
  readonly candidates: Locator;
  readonly repairButton: Locator;
  readonly output: Locator;
  readonly dialog: Locator;

  constructor(readonly page: Page) {
    this.editor = this.region("Program").locator(".cm-content");
    this.proofs = this.region("Proofs");
    this.placeholder = this.region("Placeholder");
    this.examples = this.region("Similar proofs");
    this.candidates = this.region("Candidates");
    this.repairButton = this.proofs.getByRole("button", { name: /^Repair(?! all)/ });
    this.output = this.region("Output");
    this.dialog = page.getByRole("dialog");
  }

  region(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true }).first();
  }

  member(name: string): Locator {
    return this.proofs.locator(".members > li", {
      has: this.page.getByText(name, { exact: true }),
    });
  }

  async visit(url = "."): Promise<void> {
    await this.page.goto(url);
    await expect(this.editor).toBeVisible();
  }

  /** Replaces the text of the file in the editor. */
  async write(text: string): Promise<void> {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await (text ? this.page.keyboard.insertText(text) : this.page.keyboard.press("Delete"));
  }

  async append(text: string): Promise<void> {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  /** Types over the whole text and presses `button` at once, before the page can draw the edit. */
  async writeAndPress(text: string, button: Locator): Promise<void> {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    const next = await button.elementHandle();
    await this.editor.evaluate(
      (editor, { data, next }) => {
        const input = { inputType: "insertText", data, bubbles: true, cancelable: true };
        editor.dispatchEvent(new InputEvent("beforeinput", input));
        (next as HTMLElement).click();
      },
      { data: text, next },
    );
  }

  /** Gives `files` to the file picker that `button` opens. */
  async open(files: Record<string, string | Buffer>, button = "Open files from disk") {
    const picker = this.page.waitForEvent("filechooser");
    await this.button(button).click();
    const payloads = Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(content),
    }));
    await (await picker).setFiles(payloads);
  }

  /** The exact text of the file in the editor, as a download has it. */
  async download(): Promise<string> {
    const download = this.page.waitForEvent("download");
    await this.button("Download this file").click();
    return readFile(await (await download).path(), "utf8");
  }

  /** Starts a repair and waits for the search to end. */
  async repair(): Promise<void> {
    await expect(this.repairButton).toBeEnabled();
    await this.repairButton.click();
    await expect(this.candidates).toContainText("proposed");
    await expect(this.repairButton).toBeVisible();
  }
}
