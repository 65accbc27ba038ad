// What the tests of links and workshops have in common.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { deflateSync } from "node:zlib";
import type { Locator } from "@playwright/test";
import jsQR from "jsqr";
import type { Playground } from "./playground";
import { required } from "./server";

export const HALVES = `function Weight(s: seq<int>): int

lemma Halves(s: seq<int>, n: nat)
  requires n <= |s|
  ensures Weight(s[..n] + s[n..]) == Weight(s)
{
}
`;

/** Runs the `laurel` command, and gives what it prints. */
export async function laurel(...words: string[]): Promise<string> {
  const env = { ...process.env, LAUREL_DAFNY: required("LAUREL_TEST_DAFNY") };
  return (await promisify(execFile)(required("LAUREL_BIN"), words, { env })).stdout;
}

/** A link's fragment, made as docs/sharing.md describes. */
export function fragment(fields: object = {}): string {
  const snapshot = {
    laurel: 1,
    files: [{ name: "halves.dfy", text: HALVES }],
    options: {},
    ...fields,
  };
  const payload = deflateSync(JSON.stringify(snapshot)).toString("base64url");
  return `#laurel1.${payload.length}.${payload}`;
}

export async function openLink(app: Playground, link: string): Promise<void> {
  await app.button("Open").click();
  await app.dialog.getByLabel("Link").fill(link);
  await app.button("Open the link").click();
}

/** The link in the open Share dialog. */
export function sharedLink(app: Playground): Promise<string> {
  return app.dialog.getByLabel("Link", { exact: true }).inputValue();
}

/** What a scanner reads from the pixels of a QR code. */
export async function scan(code: Locator): Promise<string | undefined> {
  const png = [...(await code.screenshot())];
  const { width, height, greys } = await code.page().evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const { width, height } = image;
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas?.drawImage(image, 0, 0);
    const pixels = canvas?.getImageData(0, 0, width, height).data;
    return { width, height, greys: pixels?.filter((_, index) => index % 4 === 0).join() ?? "" };
  }, png);
  const pixels = greys.split(",").flatMap((grey) => [+grey, +grey, +grey, 255]);
  return jsQR(new Uint8ClampedArray(pixels), width, height)?.data;
}
