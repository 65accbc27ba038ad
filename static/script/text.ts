// The one place where a user's bytes become text.

const BOM = "\ufeff";

/**
 * Reads a file as Dafny does: UTF-16 if it has that byte order mark, and otherwise UTF-8, with
 * U+FFFD for stray bytes. Of the browser's decoders only `FileReader` heeds the mark.
 */
export async function readText(file: Blob): Promise<string> {
  const reader = new FileReader();
  await new Promise((done, fail) => {
    reader.onload = done;
    reader.onerror = fail;
    reader.readAsText(file);
  });
  return `${await utf8Mark(file)}${reader.result}`;
}

/** The reader drops the mark. That of UTF-8 stays in the text, so that downloads and links keep it. */
async function utf8Mark(file: Blob): Promise<string> {
  const start = await file.slice(0, 3).arrayBuffer();
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(start) === BOM ? BOM : "";
}
