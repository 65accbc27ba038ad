// The source files of whatever a user drops or picks: files, folders and zip archives.

import type { Project } from "./project-file";
import { readText } from "./text";

type Named = [name: string, bytes: Uint8Array<ArrayBuffer>];
type Filter = (name: string) => boolean;

interface Gathered extends Omit<Project, "names"> {
  files: { name: string; bytes: Uint8Array; text: string }[];
  /** Whether they came in a folder or an archive. */
  isProject: boolean;
}

/** Far more than a proxy checks at once, and little enough for a tab to hold. */
const MOST_FILES = 500;
const MOST_BYTES = 16 << 20;

const zip = (): Promise<typeof import("./zip")> => import(new URL("zip.js", import.meta.url).href);

/** Rejects with a sentence for the user. Call it while the event that gave `source` is handled. */
export async function gather(
  source: DataTransfer | FileList,
  extension: ".dfy" | ".java",
): Promise<Gathered> {
  const language = extension === ".java" ? "Java" : "Dafny";
  // The base of a project file may have any name.
  const endings = extension === ".java" ? [extension] : [extension, ".toml"];
  const isWanted = (name: string) =>
    endings.some((ending) => name.endsWith(ending)) && !name.split("/").some(isHidden);
  const files =
    source instanceof DataTransfer
      ? (await Promise.all([...source.items].map((item) => dropped(item, isWanted)))).flat()
      : [...source].map((file): [string, File] => [file.webkitRelativePath || file.name, file]);
  const allowance = { files: MOST_FILES, bytes: MOST_BYTES };
  const admits = (name: string, size: number): boolean => {
    if (!isWanted(name)) return false;
    if (name.endsWith(extension) && --allowance.files < 0)
      throw `There are more than ${MOST_FILES} ${language} files.`;
    allowance.bytes -= size;
    if (allowance.bytes < 0) throw `The ${language} files hold more than ${MOST_BYTES >> 20} MiB.`;
    return true;
  };
  const found: Named[] = [];
  for (const [name, file] of files) {
    if (isArchive(name)) {
      const [{ unzipSync }, bytes] = await Promise.all([zip(), contents(name, file)]);
      try {
        const entries = unzipSync(bytes, {
          filter: (entry) => admits(entry.name, entry.originalSize),
        });
        found.push(...Object.entries(entries));
      } catch (cause) {
        throw typeof cause === "string" ? cause : `${name} is damaged, or is not a zip archive.`;
      }
    } else if (admits(name, file.size)) {
      found.push([name, await contents(name, file)]);
    }
  }
  found.sort(([a], [b]) => (a < b ? -1 : 1));
  const all = await Promise.all(
    found.map(async ([name, bytes]) => ({ name, bytes, text: await readText(new Blob([bytes])) })),
  );
  const programs = all.filter(({ name }) => name.endsWith(extension));
  if (programs.length === 0)
    throw `There are no ${language} programs (${extension} files) in that.`;
  const { names, ...project }: Project = all.length > programs.length ? await projectOf(all) : {};
  return {
    ...project,
    files: withoutCommonFolder(programs.filter(({ name }) => names?.has(name) ?? true)),
    isProject: files.some(([name]) => name.includes("/") || isArchive(name)),
  };
}

export async function pack(files: Named[]): Promise<Uint8Array> {
  return (await zip()).zipSync(Object.fromEntries(files));
}

async function projectOf(files: Gathered["files"]): Promise<Project> {
  const { readProject }: typeof import("./project-file") = await import(
    new URL("project.js", import.meta.url).href
  );
  return readProject(new Map(files.map(({ name, text }) => [name, text])));
}

function isArchive(name: string): boolean {
  return /^[^/]*\.zip$/i.test(name);
}

function isHidden(part: string): boolean {
  return /^\.[^.]/.test(part) || part === "__MACOSX";
}

async function contents(name: string, file: File): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    throw `${name} could not be read.`;
  }
}

async function dropped(item: DataTransferItem, isWanted: Filter): Promise<[string, File][]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return walk(entry, isWanted);
  return file ? [[file.name, file]] : [];
}

async function walk(entry: FileSystemEntry, isWanted: Filter): Promise<[string, File][]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) =>
      (entry as FileSystemFileEntry).file(done, fail),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: [string, File][] = [];
  // A folder is listed some entries at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) =>
      reader.readEntries(done, fail),
    );
    if (batch.length === 0) return found;
    const wanted = batch.filter(({ isFile, name }) => (isFile ? isWanted(name) : !isHidden(name)));
    found.push(...(await Promise.all(wanted.map((inner) => walk(inner, isWanted)))).flat());
  }
}

function withoutCommonFolder(files: Gathered["files"]): Gathered["files"] {
  const folder = files[0]?.name.match(/^[^/]+\//)?.[0];
  if (!folder || !files.every(({ name }) => name.startsWith(folder))) return files;
  return withoutCommonFolder(
    files.map((file) => ({ ...file, name: file.name.slice(folder.length) })),
  );
}
