// The editor's looks. The colours are the page's (static/styles/theme.css), so both themes follow.

import { EditorView } from "@codemirror/view";

const underline = (colour: string, style: string) => ({
  backgroundImage: "none",
  textDecoration: `underline ${style} var(${colour})`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "0.25em",
});

const dot = (colour: string) => ({ content: "normal", background: `var(${colour})` });

export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--mono)",
    fontVariantLigatures: "none",
    lineHeight: "1.5",
  },
  ".cm-content": { padding: "0.6em 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 1em 0 0.4em" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.6em" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover)" },
  ".cm-line.cm-added, &.cm-focused .cm-line.cm-added": {
    background: "var(--hint-wash)",
    boxShadow: "inset 3px 0 var(--hint)",
  },
  ".cm-line.cm-current, &.cm-focused .cm-line.cm-current": {
    background: "var(--caution-wash)",
    boxShadow: "inset 3px 0 var(--caution)",
  },
  ".cm-preview": { background: "var(--hint-wash)", color: "var(--hint)" },
  "div.cm-preview": { padding: "0 1em 0 0.4em", outline: "1px dashed", outlineOffset: "-1px" },
  ".cm-preview kbd": {
    marginLeft: "1.5em",
    color: "var(--muted)",
    font: "0.9em var(--sans)",
    whiteSpace: "nowrap",
  },
  "@media (hover: none)": { ".cm-preview kbd": { display: "none" } },
  "&.cm-focused .cm-matchingBracket, .cm-searchMatch": {
    background: "var(--accent-wash)",
    outline: "1px solid var(--border-strong)",
  },
  ".cm-lintRange-error": underline("--bad", "wavy"),
  ".cm-lintRange-warning": underline("--caution", "wavy"),
  ".cm-lintRange-info": underline("--bad", "dotted"),
  ".cm-gutter-lint .cm-gutterElement": { padding: "0.475em 0.4em 0" },
  ".cm-lint-marker": { width: "0.55em", height: "0.55em", borderRadius: "50%" },
  ".cm-lint-marker-error": dot("--bad"),
  ".cm-lint-marker-warning": dot("--caution"),
  ".cm-lint-marker-info": { content: "normal", boxShadow: "inset 0 0 0 1.5px var(--bad)" },
  ".cm-tooltip, .cm-panels": {
    background: "var(--raised)",
    color: "var(--text)",
    fontFamily: "var(--sans)",
  },
  ".cm-tooltip": { border: "1px solid var(--border-strong)", maxWidth: "40em" },
  ".cm-textfield, .cm-button": {
    background: "var(--surface)",
    border: "1px solid var(--border-strong)",
    color: "var(--text)",
  },
  ".cm-panel button[name=close]": { color: "var(--text)" },
});
