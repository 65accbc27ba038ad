// The kinds of token that have a colour, in any language.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Tag } from "@lezer/highlight";

/** Each has a colour `--code-<kind>` in theme.css. */
const KINDS = ["keyword", "spec", "type", "literal", "comment"];

export const tags = Object.fromEntries(KINDS.map((kind) => [`code-${kind}`, Tag.define()]));

export const colours = syntaxHighlighting(
  HighlightStyle.define(
    Object.entries(tags).map(([name, tag]) => ({ tag, color: `var(--${name})` })),
  ),
);
