// Hovers, definitions, completions and Find. This is fetched when an editor is first used, and the names
// are looked up by crates/web/src/worker/assistant.rs.

import { autocompletion, type Completion, type CompletionSource } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { spawn } from "../spawn";

/** What the editor knows beyond its own text. */
export interface Surroundings {
  /** The name of the file in the editor. */
  name(): string;
  /** All of the program's files, as JSON. */
  files(): string;
  /** Goes to a byte offset of the file with this index. */
  visit(file: number, offset: number): void;
}

/** As in crates/web/src/state/names.rs. */
interface Answers {
  meaning: {
    declaration: string;
    comment: string;
    definition: { file: number; span: { start: number } } | null;
  };
  completions: Completion[];
}

const NAME = /[A-Za-z_][\w'?]*/;
const KEYWORDS = `assert calc case class constructor datatype decreases else ensures exists expect
  false forall function ghost invariant lemma match method modifies predicate print reads requires
  return returns then true while`
  .split(/\s+/)
  .map((label): Completion => ({ label, boost: -1 }));

let worker: Worker | undefined;
/** The worker answers in order. */
const waiting: ((json: string) => void)[] = [];

export function assistance(around: Surroundings): Extension {
  const hover = hoverTooltip(
    async ({ state }, position) => {
      const meaning = await ask("meaning", around, state, position);
      const word = state.wordAt(position);
      if (!meaning || !word) return null;
      return { pos: word.from, end: word.to, above: true, create: () => card(meaning) };
    },
    { hideOnChange: true },
  );

  const visit = (view: EditorView, position: number | null): boolean => {
    if (position === null) return false;
    const { doc } = view.state;
    ask("meaning", around, view.state, position).then((meaning) => {
      const place = meaning?.definition;
      if (place && view.state.doc === doc && view.dom.isConnected) {
        around.visit(place.file, place.span.start);
      }
    });
    return true;
  };

  const complete: CompletionSource = async (context) => {
    const { state, pos, explicit } = context;
    const from = context.matchBefore(NAME)?.from ?? pos;
    const follows = state.sliceDoc(Math.max(0, from - 2), from);
    const isMember = /[^.\d]\.$/.test(follows);
    const isProse = /comment|literal/.test(syntaxTree(state).resolveInner(pos, -1).name);
    if (isProse || isJava(around) || (pos - from < 2 && !isMember && !explicit)) return null;
    const names = (await ask("completions", around, state, from)) ?? [];
    const options = isMember ? names : [...names, ...KEYWORDS];
    // A word that is complete gets no list, so that Enter after it makes a new line.
    const isComplete = options.some(({ label }) => label === state.sliceDoc(from, pos));
    return isComplete && !explicit ? null : { from, options };
  };

  return [
    hover,
    autocompletion({ override: [complete], icons: false }),
    keymap.of([
      { key: "F12", run: (view) => visit(view, view.state.selection.main.head) },
      ...searchKeymap,
    ]),
    EditorView.domEventHandlers({
      mousedown: (event, view) =>
        (event.ctrlKey || event.metaKey) && visit(view, view.posAtCoords(event)),
    }),
    theme,
  ];
}

function isJava(around: Surroundings): boolean {
  return around.name().endsWith(".java");
}

/** `null` where there is no answer, also if the worker has failed. The next question starts one. */
async function ask<Wants extends keyof Answers>(
  wants: Wants,
  around: Surroundings,
  { doc }: EditorState,
  position: number,
): Promise<Answers[Wants] | null> {
  if (isJava(around)) return null;
  if (!worker) {
    worker = spawn("assistant");
    worker.onmessage = ({ data }) => waiting.shift()?.(data);
    worker.onerror = (event) => {
      event.preventDefault();
      worker?.terminate();
      worker = undefined;
      for (const answer of waiting.splice(0)) answer("null");
    };
  }
  const line = doc.lineAt(position);
  const place = { file: around.name(), line: line.number - 1, column: position - line.from };
  worker.postMessage(JSON.stringify({ wants, files: JSON.parse(around.files()), ...place }));
  return JSON.parse(await new Promise<string>((answer) => waiting.push(answer)));
}

function card({ declaration, comment }: Answers["meaning"]): { dom: HTMLElement } {
  const part = (tag: string, textContent: string) =>
    Object.assign(document.createElement(tag), { textContent });
  const dom = Object.assign(document.createElement("div"), { className: "cm-meaning" });
  dom.append(part("pre", declaration));
  if (comment) dom.append(part("p", comment));
  return { dom };
}

const theme = EditorView.theme({
  ".cm-meaning": { padding: "0.4em 0.7em" },
  ".cm-meaning pre": { margin: "0", fontFamily: "var(--mono)", whiteSpace: "pre-wrap" },
  ".cm-meaning p": { margin: "0.3em 0 0", color: "var(--muted)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.15em 0.6em" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ".cm-completionDetail": { fontStyle: "normal" },
});
