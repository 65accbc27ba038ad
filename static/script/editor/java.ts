// Java's colours, with JML's annotation comments standing out from the others.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { colours, tags } from "./colours";

const KEYWORDS =
  /^(?:abstract|assert|break|case|catch|class|continue|default|do|else|enum|extends|final|finally|for|if|implements|import|instanceof|interface|new|package|private|protected|public|record|return|static|super|switch|synchronized|this|throw|throws|try|var|while)$/;
const TYPES = /^(?:boolean|byte|char|double|float|int|long|short|void)$/;

interface State {
  /** The kind of the block comment that is open. */
  comment?: string | undefined;
}

export function java(): Extension {
  const language = StreamLanguage.define<State>({
    startState: () => ({}),
    token(stream, state) {
      const kind = nextKind(stream, state);
      return kind ? `code-${kind}` : null;
    },
    tokenTable: tags,
    languageData: { commentTokens: { line: "//" } },
  });
  return [language, colours];
}

function nextKind(stream: StringStream, state: State): string | undefined {
  if (!state.comment && stream.match("/*")) {
    state.comment = stream.peek() === "@" ? "spec" : "comment";
  }
  const open = state.comment;
  if (open) {
    if (stream.match(/^.*?\*\//)) state.comment = undefined;
    else stream.skipToEnd();
    return open;
  }
  if (stream.match(/^\/\/@.*/)) return "spec";
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'|\d[\w.]*|(?:true|false|null)\b)/)) {
    return "literal";
  }
  if (!stream.match(/^[\p{L}_$][\p{L}\d_$]*/u)) stream.next();
  if (KEYWORDS.test(stream.current())) return "keyword";
  return TYPES.test(stream.current()) ? "type" : undefined;
}
