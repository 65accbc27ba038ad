// The editor as crates/web/src/services/editor.rs sees it: one view over several files, each with
// its own undo history.

import { defaultKeymap, history, historyKeymap, redo, undo } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, StateEffect } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import type { Surroundings } from "./assistance";
import { type Classify, dafny } from "./dafny";
import { displayed, exactText, keepExact, replacement } from "./exact";
import { java } from "./java";
import { type Mark, marking, marks, offset, type Place } from "./marks";
import { theme } from "./theme";

// Tab is left alone so that it moves the focus, and Mod-Enter is the page's key for a repair.
const keys = keymap.of([
  { key: "F8", run: nextDiagnostic },
  ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
  ...historyKeymap,
]);

// Left to itself, Chromium gives text that is typed over a selection the old text's colour, in a
// style attribute, which the security policy forbids.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput: ({ inputType, data }, view) => {
    if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});

/** The files of the draft that was last in an editor, each with its undo history. */
let kept: { draft: number; states: Map<string, EditorState> } | undefined;

/** The editor whose text the page changed last, as by Apply. The focus is then on that button. */
let lastChanged: EditorView | undefined;

document.addEventListener("keydown", (event) => {
  const isUndoKey = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  const hasOwnUndo = (event.target as Element).closest?.("dialog, textarea, .editor");
  if (isUndoKey && !hasOwnUndo && lastChanged && (event.shiftKey ? redo : undo)(lastChanged)) {
    event.preventDefault();
  }
});

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #dafny: Extension;
  readonly #states: Map<string, EditorState>;
  readonly #assisted = new Compartment();
  #assistance: Extension = [];
  #name: string | undefined;

  constructor(
    host: HTMLElement,
    draft: number | undefined,
    classify: Classify,
    onEdit: (name: string, text: string) => void,
    files: Surroundings["files"],
    visit: Surroundings["visit"],
  ) {
    if (draft !== undefined && kept?.draft !== draft) kept = { draft, states: new Map() };
    this.#states = (draft !== undefined && kept?.states) || new Map();
    // In a shadow root CodeMirror needs no <style> element, which the security policy forbids.
    const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ root, parent: root });
    this.#dafny = [dafny(classify), placeholder("Write or paste a Dafny program.")];
    this.#extensions = [
      lineNumbers(),
      marks,
      history(),
      indentOnInput(),
      bracketMatching(),
      highlightActiveLine(),
      highlightSpecialChars(),
      EditorView.lineWrapping,
      keys,
      typeOverSelection,
      theme,
      EditorView.updateListener.of(({ state, transactions }) => {
        const byUser = transactions.some((each) => each.docChanged && !each.isUserEvent("page"));
        if (byUser && this.#name !== undefined) onEdit(this.#name, exactText(state));
      }),
    ];
    // Few visits begin with a search or a name to look up, so that code is fetched when the editor is first used.
    const used = new AbortController();
    const assist = async (): Promise<void> => {
      used.abort();
      const { assistance } = await import("./assistance");
      this.#assistance = assistance({ name: () => this.#name ?? "", files, visit });
      this.#view.dispatch({ effects: this.#assisted.reconfigure(this.#assistance) });
    };
    for (const use of ["focusin", "pointermove"]) {
      // The editor works without it, as it must when the server has gone.
      this.#view.dom.addEventListener(use, () => assist().catch(console.warn), used);
    }
  }

  /** Shows the file `name`. If its text is not what the editor last held, that is one undo step. */
  show(name: string, text: string): void {
    const view = this.#view;
    if (name !== this.#name) {
      this.#putAside();
      this.#name = name;
      view.setState(this.#stateOf(name, text));
    }
    if (exactText(view.state) !== text) {
      view.dispatch({ ...replacement(view.state, text), userEvent: "page" });
      lastChanged = view;
    }
  }

  mark(all: Mark[]): void {
    this.#view.dispatch(...marking(this.#view.state, all));
  }

  goTo(line: Place[0], column: Place[1]): void {
    const anchor = offset(this.#view.state, [line, column]);
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    this.#view.dispatch({ selection: { anchor }, effects });
    this.#view.focus();
  }

  destroy(): void {
    this.#putAside();
    if (lastChanged === this.#view) lastChanged = undefined;
    this.#view.destroy();
  }

  #putAside(): void {
    if (this.#name !== undefined) this.#states.set(this.#name, this.#view.state);
  }

  /** The state that the file was left in, by this editor or an earlier one, or else a new one. */
  #stateOf(name: string, text: string): EditorState {
    const left = this.#states.get(name);
    const label = EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" });
    const language = name.endsWith(".java") ? java() : this.#dafny;
    const exact = keepExact(left ? exactText(left) : text);
    const extensions = [this.#extensions, language, exact, label, this.#assisted.of([])];
    const state = left
      ? left.update({ effects: StateEffect.reconfigure.of(extensions) }).state
      : EditorState.create({ doc: displayed(text), extensions });
    return state.update({ effects: this.#assisted.reconfigure(this.#assistance) }).state;
  }
}
