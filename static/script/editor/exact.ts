// CodeMirror has one kind of line break and no byte order mark. This keeps a file's exact text
// beside the document, so that an edit changes no byte outside itself.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import {
  type EditorState,
  type Extension,
  StateEffect,
  StateField,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";

const BOM = "\ufeff";
const LINE_BREAK = /\r\n?|\n/g;

const setExact = StateEffect.define<string>();

const exact = StateField.define<string>({
  create: () => "",
  update: (text, transaction) =>
    transaction.effects.find((effect) => effect.is(setExact))?.value ??
    (transaction.docChanged ? edited(text, transaction) : text),
});

const undoExactly = invertedEffects.of(({ effects, startState }) =>
  effects.some((effect) => effect.is(setExact)) ? [setExact.of(exactText(startState))] : [],
);

export function keepExact(text: string): Extension {
  return [exact.init(() => text), undoExactly];
}

export function exactText(state: EditorState): string {
  return state.field(exact);
}

/** `text` as the editor holds it. */
export function displayed(text: string): string {
  return text.slice(bomLength(text)).replace(LINE_BREAK, "\n");
}

/** Changes the text to `text`, as one step of the undo history. */
export function replacement(state: EditorState, text: string): TransactionSpec {
  const [before, after] = [state.doc.toString(), displayed(text)];
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  while (from < shorter && before[from] === after[from]) from++;
  let kept = 0;
  while (from + kept < shorter && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return {
    changes: { from, to: before.length - kept, insert: after.slice(from, after.length - kept) },
    selection: { anchor: from },
    effects: setExact.of(text),
    annotations: isolateHistory.of("full"),
    scrollIntoView: true,
  };
}

function edited(text: string, { changes, startState, newDoc }: Transaction): string {
  const breaks = [...text.matchAll(LINE_BREAK)];
  const lineBreak = breaks[0]?.[0] ?? "\n";
  const offset = (position: number): number => {
    const line = startState.doc.lineAt(position);
    const previous = breaks[line.number - 2];
    const start = previous ? previous.index + previous[0].length : bomLength(text);
    return start + position - line.from;
  };
  let result = "";
  let copied = 0;
  changes.iterChanges((from, to, _newFrom, _newTo, inserted) => {
    result += text.slice(copied, offset(from)) + inserted.toJSON().join(lineBreak);
    copied = offset(to);
  });
  result += text.slice(copied);
  // An edit can bring a lone CR up against an LF, which would make one line break of two.
  return displayed(result).length === newDoc.length ? result : newDoc.toJSON().join(lineBreak);
}

function bomLength(text: string): number {
  return text.startsWith(BOM) ? BOM.length : 0;
}
