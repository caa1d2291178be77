// Shows marks in an editor. An edit takes them all away, since they are about the old text.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Mark } from "../marks";

class Remark extends WidgetType {
  constructor(
    readonly kind: string,
    readonly text: string,
  ) {
    super();
  }

  override eq(other: Remark) {
    return other.kind === this.kind && other.text === this.text;
  }

  toDOM() {
    const remark = document.createElement("div");
    return Object.assign(remark, { className: `remark ${this.kind}`, textContent: this.text });
  }
}

/** An error at the end of a text may name the line after its last. */
export const lineAt = (text: Text, line: number) =>
  text.line(Math.min(Math.max(line, 1), text.lines));

function decorations(marks: Mark[], text: Text): DecorationSet {
  const ranges = marks.flatMap((mark) => {
    const { from, to } = lineAt(text, mark.line);
    const line = Decoration.line({ class: `marked ${mark.kind}` }).range(from);
    if (mark.text === undefined) return [line];
    const widget = new Remark(mark.kind, mark.text);
    return [line, Decoration.widget({ widget, block: true, side: 1 }).range(to)];
  });
  return Decoration.set(ranges, true);
}

export const setMarks = StateEffect.define<Mark[]>();

export const marking = StateField.define({
  create: () => Decoration.none,
  update(old, { effects, docChanged, newDoc }) {
    const marks = effects.find((effect) => effect.is(setMarks))?.value;
    if (marks) return decorations(marks, newDoc);
    return docChanged ? Decoration.none : old;
  },
  provide: (field) => EditorView.decorations.from(field),
});
