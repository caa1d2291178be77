import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Mark } from "../marks";
import { colours, LANGUAGES } from "./language";
import { lineAt, marking, setMarks } from "./marking";
import { theme } from "./theme";

/** Each new one scrolls the editor; and the page too, if the visitor asked for the line. */
export interface Reveal {
  line: number;
  isAsked: boolean;
}

interface Props {
  label: string;
  text: string;
  language: keyof typeof LANGUAGES;
  /** It must be memoised. */
  marks: Mark[];
  reveal: Reveal | undefined;
  onInput: (text: string) => void;
}

const fromOutside = Annotation.define<true>();
const languageSlot = new Compartment();

function create(host: HTMLElement, latest: { current: Props }): EditorView {
  // In a shadow tree CodeMirror needs no inline styles, which the page's policy forbids.
  const root = host.attachShadow({ mode: "open" });
  const extensions = [
    [lineNumbers(), history(), colours, marking, theme, EditorView.lineWrapping],
    languageSlot.of([]),
    // That one runs the kernel.
    keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
    placeholder("Paste PTX, or AMD's assembly with its descriptor and metadata."),
    EditorView.contentAttributes.of({ "aria-label": latest.current.label }),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const isTyped = docChanged && !transactions.some((each) => each.annotation(fromOutside));
      if (isTyped) latest.current.onInput(state.doc.toString());
    }),
  ];
  return new EditorView({ root, parent: root, state: EditorState.create({ extensions }) });
}

export function Editor(props: Props) {
  const { text, language, marks, reveal } = props;
  const [host, view, latest] = [useRef<HTMLDivElement>(null), useRef<EditorView>(), useRef(props)];
  latest.current = props;

  useLayoutEffect(() => {
    const created = (view.current = host.current ? create(host.current, latest) : undefined);
    return () => created?.destroy();
  }, [host, view, latest]);

  useLayoutEffect(() => {
    const { current } = view;
    if (!current || current.state.doc.eq(current.state.toText(text))) return;
    const changes = { from: 0, to: current.state.doc.length, insert: text };
    current.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [view, text]);

  useLayoutEffect(() => {
    view.current?.dispatch({ effects: languageSlot.reconfigure(LANGUAGES[language]) });
  }, [view, language]);

  useLayoutEffect(() => view.current?.dispatch({ effects: setMarks.of(marks) }), [view, marks]);

  useLayoutEffect(() => {
    const { current } = view;
    if (!current || !reveal) return;
    const { from } = lineAt(current.state.doc, reveal.line);
    if (reveal.isAsked) {
      host.current?.scrollIntoView({ block: "nearest" });
      const effects = EditorView.scrollIntoView(from, { y: "center" });
      current.dispatch({ selection: { anchor: from }, effects });
    } else {
      const { scrollDOM } = current;
      scrollDOM.scrollTop = current.lineBlockAt(from).top - scrollDOM.clientHeight / 2;
    }
  }, [host, view, reveal]);

  return <div ref={host} class="editor" />;
}
