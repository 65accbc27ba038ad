// A project's dfyconfig.toml, as far as the page can follow it. It is fetched on demand, and its
// rules are those of crates/project/src/config.rs.

import { parse } from "smol-toml";

export interface Project {
  /** The Dafny files that belong to it. Without this, all do. */
  names?: Set<string>;
  /** The JSON of `Options` in crates/core/src/verify.rs. */
  options?: string;
  /** Why the project file was not read, or what of it does not apply. */
  remark?: string;
  /** Which files it leaves out. */
  news?: string;
}

/** The text of each file, by its path. */
type Files = Map<string, string>;

/** A project file merged with its bases. Its patterns start where the files' paths do. */
interface Config {
  includes: string[];
  excludes: string[];
  libraries: string[];
  options: Record<string, unknown>;
}

const PROJECT_FILE = "dfyconfig.toml";

const SWITCHES = [
  "disable-nonlinear-arithmetic",
  "isolate-assertions",
  "relax-definite-assignment",
  "standard-libraries",
  "unicode-char",
];

/** These change what Dafny prints or how fast it is, and no verdict. */
const HARMLESS = ["allow-warnings", "cores", "show-snippets", "target", "warn-shadowing"];

/** Throws a sentence for the user if the project has none of the Dafny files. */
export function readProject(files: Files): Project {
  const programs = [...files.keys()].filter((name) => name.endsWith(".dfy"));
  const path = mainProjectFile([...files.keys()], programs);
  if (!path) return {};
  let config: Config;
  try {
    config = readConfig(files, path, []);
  } catch (cause) {
    return { remark: `${PROJECT_FILE} was not read. ${(cause as Error).message.split("\n")[0]}.` };
  }

  const own = programs.filter(
    (name) =>
      config.includes.some((pattern) => matches(pattern, name)) &&
      !config.excludes.some((pattern) => covers(pattern, name)),
  );
  if (own.length === 0) throw `${PROJECT_FILE} includes none of the Dafny files in that.`;
  const libraries = config.libraries.map((path) => programs.filter((name) => covers(path, name)));
  const names = withIncluded(files, [...own, ...libraries.flat()]);
  const [first, ...more] = programs.filter((name) => !names.has(name));
  const news = `${PROJECT_FILE} leaves out ${first}${more.length ? ` and ${more.length} more` : ""}.`;

  const { options, unheeded } = pageOptions(config.options);
  if (libraries.some((found) => found.length === 0)) unheeded.push("library");
  const remark = `The page cannot follow all of ${PROJECT_FILE}, so verdicts may differ from the project's: it leaves out ${unheeded.join(", ")}.`;
  return {
    names,
    options: JSON.stringify(options),
    ...(first && { news }),
    ...(unheeded.length > 0 && { remark: first ? `${remark} ${news}` : remark }),
  };
}

/** The project file above most of the programs and, as in Dafny, the nearest such. */
function mainProjectFile(names: string[], programs: string[]): string | undefined {
  const count = (path: string) =>
    programs.filter((name) => name.startsWith(path.slice(0, -PROJECT_FILE.length))).length;
  const all = names.filter((name) => name.split("/").at(-1) === PROJECT_FILE && count(name) > 0);
  return all.sort((a, b) => count(b) - count(a) || b.length - a.length)[0];
}

/** `derived` are the project files that are based on this one. */
function readConfig(files: Files, path: string, derived: string[]): Config {
  if (derived.includes(path)) throw new Error(`${path} is its own base`);
  const text = files.get(path);
  if (text === undefined) throw new Error(`Its base ${path} is not among the files`);
  const file: Record<string, unknown> = parse(text.replace(/^\ufeff/, ""));
  const base: Config = file.base
    ? readConfig(files, beside(path, `${file.base}`), [...derived, path])
    : { includes: [], excludes: [], libraries: [], options: {} };

  const paths = (list: unknown) => [list ?? []].flat().map((each) => beside(path, `${each}`));
  const { library, ...options } = (file.options ?? {}) as Config["options"];
  // It cancels a pattern of its base only by having the very same one in the opposite list.
  const excludes = paths(file.excludes);
  const includes = [
    ...base.includes.filter((it) => !excludes.includes(it)),
    ...paths(file.includes),
  ];
  if (derived.length === 0 && includes.length === 0 && !file.includes) {
    includes.push(beside(path, "**/*.dfy"));
  }
  return {
    includes,
    excludes: [...base.excludes.filter((it) => !includes.includes(it)), ...excludes],
    libraries: library ? paths(`${library}`.trim().split(/\s*,\s*/)) : base.libraries,
    options: { ...base.options, ...options },
  };
}

function pageOptions(given: Config["options"]) {
  const options: Record<string, boolean> = {};
  const unheeded: string[] = [];
  for (const [name, value] of Object.entries(given)) {
    if (SWITCHES.includes(name)) {
      options[name.replaceAll("-", "_")] = `${value}`.toLowerCase() === "true";
    } else if (name === "function-syntax" && ["3", "4"].includes(`${value}`)) {
      options.function_syntax_3 = `${value}` === "3";
    } else if (!HARMLESS.includes(name)) {
      unheeded.push(name);
    }
  }
  return { options, unheeded };
}

/** The files, with all that they `include`: Dafny reads those whatever the project says. */
function withIncluded(files: Files, roots: string[]): Set<string> {
  const names = new Set(roots);
  for (const name of names) {
    for (const [, path] of files.get(name)?.matchAll(/^\s*include\s*"([^"]+)"/gm) ?? []) {
      names.add(beside(name, path ?? ""));
    }
  }
  return names;
}

/** A path or a pattern that is written in `file`. One that ends in `/` takes all that is under it. */
function beside(file: string, written: string): string {
  const parts = file.split("/").slice(0, -1);
  for (const part of written.replace(/[\\/]$/, "/**").split(/[\\/]+/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** In Dafny's patterns only `*` is special, and case is ignored. */
function matches(pattern: string, name: string): boolean {
  const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };
  const source = pattern.replace(/\*\*\/|\*\*?|[^\w/]/g, (it) => wildcards[it] ?? `\\${it}`);
  return new RegExp(`^${source}$`, "i").test(name);
}

/** Whether the pattern matches the file, or a folder that it is in. */
function covers(pattern: string, name: string): boolean {
  return matches(pattern, name) || matches(`${pattern}/**`, name);
}
