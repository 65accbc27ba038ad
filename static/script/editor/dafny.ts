// Dafny's colours and indentation. Words are classified by the Rust lexer, as in the panes.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { colours, tags } from "./colours";

/** Gives a kind of token for a reserved word, and nothing for a name. */
export type Classify = (word: string) => string | undefined;

interface State {
  /** Block comments nest. */
  comments: number;
  braces: number;
  inVerbatimString: boolean;
}

export function dafny(classify: Classify): Extension {
  const language = StreamLanguage.define<State>({
    startState: () => ({ comments: 0, braces: 0, inVerbatimString: false }),
    token(stream, state) {
      const kind = nextKind(stream, state, classify);
      return kind ? `code-${kind}` : null;
    },
    indent: ({ braces }, after, { unit }) =>
      braces === 0 && !/^[{}]/.test(after)
        ? null
        : unit * Math.max(0, braces - Number(after.startsWith("}"))),
    tokenTable: tags,
    languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*[{}]$/ },
  });
  return [language, colours];
}

function nextKind(stream: StringStream, state: State, classify: Classify): string | undefined {
  if (state.inVerbatimString) {
    stream.match(/^(?:[^"]|"")*/);
    state.inVerbatimString = !stream.eat('"');
    return "literal";
  }
  if (stream.match("/*")) {
    state.comments++;
    return "comment";
  }
  if (state.comments > 0) {
    if (stream.match("*/")) state.comments--;
    else stream.next();
    return "comment";
  }
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match('@"')) {
    state.inVerbatimString = true;
    return "literal";
  }
  if (stream.match(/^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\[^']+|\\')'|\d\w*(?:\.\d\w*)?)/u)) {
    return "literal";
  }
  if (stream.match(/^[A-Za-z_][\w'?]*/)) return classify(stream.current());
  const symbol = stream.next();
  if (symbol === "{") state.braces++;
  if (symbol === "}") state.braces = Math.max(0, state.braces - 1);
  return undefined;
}
