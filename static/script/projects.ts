// The Dafny files of whatever a user drops or picks: files, folders and zip archives.

import type { ProjectFile } from "./project-file";
import { readText } from "./text";

type Named = [name: string, bytes: Uint8Array<ArrayBuffer>];

interface Gathered extends ProjectFile {
  files: { name: string; bytes: Uint8Array; text: string }[];
  /** Whether they came in a folder or an archive. */
  isProject: boolean;
}

/** Far more than a proxy checks at once, and little enough for a tab to hold. */
const MOST_FILES = 500;
const MOST_BYTES = 16 << 20;

const PROJECT_FILE = "dfyconfig.toml";

const zip = (): Promise<typeof import("./zip")> => import(new URL("zip.js", import.meta.url).href);

/** Rejects with a sentence for the user. Call it while the event that gave `source` is handled. */
export async function gather(source: DataTransfer | FileList): Promise<Gathered> {
  const files =
    source instanceof DataTransfer
      ? (await Promise.all([...source.items].map(dropped))).flat()
      : [...source].map((file): [string, File] => [file.webkitRelativePath || file.name, file]);
  const allowance = { files: MOST_FILES, bytes: MOST_BYTES };
  const admits = (name: string, size: number): boolean => {
    if (!isWanted(name)) return false;
    if (name.endsWith(".dfy") && --allowance.files < 0)
      throw `There are more than ${MOST_FILES} Dafny files.`;
    allowance.bytes -= size;
    if (allowance.bytes < 0) throw `The Dafny files hold more than ${MOST_BYTES >> 20} MiB.`;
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
  const programs = found.filter(([name]) => name.endsWith(".dfy"));
  if (programs.length === 0) throw "There are no Dafny programs (.dfy files) in that.";
  const named = withoutCommonFolder(programs);
  const read = async ([name, bytes]: Named) => ({
    name,
    bytes,
    text: await readText(new Blob([bytes])),
  });
  return {
    ...(await projectFile(found, programs)),
    files: await Promise.all(named.map(read)),
    isProject: files.some(([name]) => name.includes("/") || isArchive(name)),
  };
}

export async function pack(files: Named[]): Promise<Uint8Array> {
  return (await zip()).zipSync(Object.fromEntries(files));
}

/** As in Dafny, the project file that counts is the nearest above the programs. */
async function projectFile(found: Named[], programs: Named[]): Promise<ProjectFile> {
  const folder = ([name]: Named) => name.slice(0, -PROJECT_FILE.length);
  const count = (file: Named) => programs.filter(([name]) => name.startsWith(folder(file))).length;
  const all = found.filter(([name]) => !name.endsWith(".dfy"));
  const [main] = all.sort((a, b) => count(b) - count(a) || b[0].length - a[0].length);
  if (!main || count(main) === 0) return {};
  const { readProjectFile }: typeof import("./project-file") = await import(
    new URL("project.js", import.meta.url).href
  );
  return readProjectFile(await readText(new Blob([main[1]])));
}

function isArchive(name: string): boolean {
  return /^[^/]*\.zip$/i.test(name);
}

function isWanted(name: string): boolean {
  const parts = name.split("/");
  return (name.endsWith(".dfy") || parts.at(-1) === PROJECT_FILE) && !parts.some(isHidden);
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

async function dropped(item: DataTransferItem): Promise<[string, File][]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return walk(entry);
  return file ? [[file.name, file]] : [];
}

async function walk(entry: FileSystemEntry): Promise<[string, File][]> {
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
    found.push(...(await Promise.all(wanted.map(walk))).flat());
  }
}

function withoutCommonFolder(files: Named[]): Named[] {
  const folder = files[0]?.[0].match(/^[^/]+\//)?.[0];
  if (!folder || !files.every(([name]) => name.startsWith(folder))) return files;
  return withoutCommonFolder(files.map(([name, bytes]) => [name.slice(folder.length), bytes]));
}
