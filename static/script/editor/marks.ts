// What is drawn over the text: problems, a repair before and after it is made, and the line at
// which a failing run stands.

import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import {
  type EditorState,
  type Extension,
  type Range,
  StateEffect,
  StateField,
  type TransactionSpec,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { preview } from "./preview";

/** A line and a UTF-16 column, both from 0. */
export type Place = [line: number, column: number];

/** As in crates/web/src/state/marks.rs. */
export interface Mark {
  from: Place;
  to: Place;
  kind: "error" | "warning" | "info" | "added" | "current" | "preview";
  /** For a preview, the text that would be inserted. */
  message: string;
}

const LINES = {
  added: Decoration.line({ class: "cm-added" }),
  current: Decoration.line({ class: "cm-current" }),
};

interface Highlights {
  decorations: DecorationSet;
  /** What was last scrolled to, so that marking it again leaves the user's scrolling alone. */
  subject: string;
}

const setHighlights = StateEffect.define<Highlights>();
const highlights = StateField.define<Highlights>({
  create: () => ({ decorations: Decoration.none, subject: "" }),
  update: (old, { effects, changes }) =>
    effects.find((effect) => effect.is(setHighlights))?.value ?? {
      ...old,
      decorations: old.decorations.map(changes),
    },
  provide: (field) => EditorView.decorations.from(field, ({ decorations }) => decorations),
});

export const marks: Extension = [highlights, lintGutter()];

/** Replaces every mark, and brings a new preview or current line into sight. */
export function marking(state: EditorState, all: Mark[]): TransactionSpec[] {
  const problems: Diagnostic[] = [];
  const decorations: Range<Decoration>[] = [];
  const subject = all.findLast(({ kind }) => kind === "preview" || kind === "current");
  for (const mark of all) {
    const { from, to, kind, message } = mark;
    const [start, end] = [offset(state, from), offset(state, to)];
    if (kind === "preview") {
      decorations.push(preview(state, start, message, mark === subject));
    } else if (kind === "added" || kind === "current") {
      for (let line = from[0]; line <= to[0]; line++) {
        decorations.push(LINES[kind].range(offset(state, [line, 0])));
      }
    } else {
      const word = start === end ? state.wordAt(start) : null;
      problems.push({
        from: start,
        to: word?.to ?? Math.max(end, Math.min(start + 1, state.doc.lineAt(start).to)),
        severity: kind,
        message,
      });
    }
  }
  const next = {
    decorations: Decoration.set(decorations, true),
    subject: subject ? JSON.stringify(subject) : "",
  };
  const effects: StateEffect<unknown>[] = [setHighlights.of(next)];
  if (subject && next.subject !== state.field(highlights).subject) {
    effects.push(EditorView.scrollIntoView(offset(state, subject.from), { yMargin: 48 }));
  }
  return [setDiagnostics(state, problems), { effects }];
}

export function offset({ doc }: EditorState, [line, column]: Place): number {
  const { from, to } = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(from + column, to);
}
