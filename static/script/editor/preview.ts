// A repair drawn where it would go. It is no part of the text until it is accepted.

import type { EditorState, Range } from "@codemirror/state";
import { Decoration, WidgetType } from "@codemirror/view";

class Ghost extends WidgetType {
  constructor(
    readonly text: string,
    readonly isBlock: boolean,
    readonly namesKey: boolean,
  ) {
    super();
  }

  override eq(other: Ghost): boolean {
    return other.text === this.text && other.namesKey === this.namesKey;
  }

  override toDOM(): HTMLElement {
    const ghost = document.createElement(this.isBlock ? "div" : "span");
    ghost.className = "cm-preview";
    ghost.append(this.text);
    if (this.namesKey) {
      ghost.append(Object.assign(document.createElement("kbd"), { textContent: "Alt ↵ accepts" }));
    }
    return ghost;
  }
}

/** Whole lines go between the lines of the text, and anything else into its line. */
export function preview(
  { doc }: EditorState,
  at: number,
  inserted: string,
  namesKey: boolean,
): Range<Decoration> {
  const text = inserted.replace(/\r\n?/g, "\n");
  const line = doc.lineAt(at);
  const isAbove = at === line.from && text.endsWith("\n");
  const isBelow = !isAbove && at === line.to && text.startsWith("\n");
  const block = isAbove || isBelow;
  const widget = new Ghost(text.slice(isBelow ? 1 : 0, isAbove ? -1 : undefined), block, namesKey);
  return Decoration.widget({ widget, block, side: isBelow ? 1 : -1 }).range(at);
}
