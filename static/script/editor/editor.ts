// The editor as crates/web/src/services/editor.rs sees it: one view over several files, each with
// its own undo history.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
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
  ...searchKeymap,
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

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #dafny: Extension;
  readonly #hidden = new Map<string, EditorState>();
  #name: string | undefined;

  constructor(host: HTMLElement, classify: Classify, onEdit: (name: string, text: string) => void) {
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
  }

  /** Shows the file `name`. If its text is not what the editor last held, that is one undo step. */
  show(name: string, text: string): void {
    const view = this.#view;
    if (name !== this.#name) {
      if (this.#name !== undefined) this.#hidden.set(this.#name, view.state);
      this.#name = name;
      view.setState(this.#hidden.get(name) ?? this.#newState(name, text));
    }
    if (exactText(view.state) !== text) {
      view.dispatch({ ...replacement(view.state, text), userEvent: "page" });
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
    this.#view.destroy();
  }

  #newState(name: string, text: string): EditorState {
    const label = EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" });
    const language = name.endsWith(".java") ? java() : this.#dafny;
    const extensions = [this.#extensions, language, keepExact(text), label];
    return EditorState.create({ doc: displayed(text), extensions });
  }
}
