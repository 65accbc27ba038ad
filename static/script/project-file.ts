// A project's dfyconfig.toml, as far as the page can follow it. It is fetched on demand.

import { parse } from "smol-toml";

export interface ProjectFile {
  /** The JSON of `Options` in crates/core/src/verify.rs. */
  options?: string;
  /** What the user should know: why the file was not read, or what of it does not apply. */
  remark?: string;
}

const SWITCHES = [
  "disable-nonlinear-arithmetic",
  "isolate-assertions",
  "relax-definite-assignment",
  "standard-libraries",
  "unicode-char",
];

/** These change what Dafny prints or how fast it is, and no verdict. */
const HARMLESS = ["allow-warnings", "cores", "show-snippets", "target", "warn-shadowing"];

export function readProjectFile(text: string): ProjectFile {
  let project: Record<string, unknown>;
  try {
    project = parse(text.replace(/^\ufeff/, ""));
  } catch (cause) {
    const reason = (cause as Error).message.split("\n")[0];
    return { remark: `dfyconfig.toml was not read. ${reason}.` };
  }
  const options: Record<string, boolean> = {};
  const unheeded = ["base", "excludes"].filter((key) => `${project[key] ?? ""}` !== "");
  if (`${project.includes ?? "**/*.dfy"}` !== "**/*.dfy") unheeded.push("includes");
  for (const [name, value] of Object.entries(project.options ?? {})) {
    if (SWITCHES.includes(name)) {
      options[name.replaceAll("-", "_")] = `${value}`.toLowerCase() === "true";
    } else if (name === "function-syntax" && ["3", "4"].includes(`${value}`)) {
      options.function_syntax_3 = `${value}` === "3";
    } else if (!HARMLESS.includes(name)) {
      unheeded.push(name);
    }
  }
  const remark = `The page cannot follow all of dfyconfig.toml, so verdicts may differ from the project's: it leaves out ${unheeded.join(", ")}.`;
  return { options: JSON.stringify(options), ...(unheeded.length > 0 && { remark }) };
}
