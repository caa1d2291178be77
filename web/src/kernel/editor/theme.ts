import { EditorView } from "@codemirror/view";

const WASH = "color-mix(in srgb, var(--mark) 14%, transparent)";
const EDGE = "inset 3px 0 var(--mark)";

/** The page's own colours reach into the editor's shadow tree, as variables. Later marks prevail. */
export const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--editor-font-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5", scrollbarWidth: "thin" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters": { background: "none", borderColor: "var(--rule)", color: "var(--quiet)" },
  ".cm-placeholder": { color: "var(--quiet)" },
  ".marked": { background: WASH, boxShadow: EDGE },
  ".remark": {
    background: WASH,
    boxShadow: EDGE,
    color: "var(--mark)",
    font: "600 12px/1.5 var(--sans)",
    padding: "0 8px 3px 21px",
  },
  ".step": { "--mark": "var(--accent)" },
  ".infinity, .flush": { "--mark": "var(--alert)" },
  ".parting": { "--mark": "var(--series-1)" },
  ".nan, .problem": { "--mark": "var(--problem)" },
});
