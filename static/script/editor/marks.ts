// What is drawn over the text: problems, and the lines that a repair added.

import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import {
  type EditorState,
  type Extension,
  StateEffect,
  StateField,
  type TransactionSpec,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** A line and a UTF-16 column, both from 0. */
export type Place = [line: number, column: number];

/** As in crates/web/src/state/marks.rs. */
export interface Mark {
  from: Place;
  to: Place;
  kind: "error" | "warning" | "info" | "added";
  message: string;
}

const addedLine = Decoration.line({ class: "cm-added" });
const setAdded = StateEffect.define<DecorationSet>();
const added = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lines, { effects, changes }) =>
    effects.find((effect) => effect.is(setAdded))?.value ?? lines.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export const marks: Extension = [added, lintGutter()];

/** Replaces every mark. */
export function marking(state: EditorState, all: Mark[]): TransactionSpec[] {
  const problems: Diagnostic[] = [];
  const lines: number[] = [];
  for (const { from, to, kind, message } of all) {
    if (kind === "added") {
      for (let line = from[0]; line <= to[0]; line++) lines.push(offset(state, [line, 0]));
    } else {
      const [start, end] = [offset(state, from), offset(state, to)];
      const word = start === end ? state.wordAt(start) : null;
      problems.push({
        from: start,
        to: word?.to ?? Math.max(end, Math.min(start + 1, state.doc.lineAt(start).to)),
        severity: kind,
        message,
      });
    }
  }
  const decorations = Decoration.set(
    lines.map((start) => addedLine.range(start)),
    true,
  );
  return [setDiagnostics(state, problems), { effects: setAdded.of(decorations) }];
}

export function offset({ doc }: EditorState, [line, column]: Place): number {
  const { from, to } = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(from + column, to);
}
