import { useEffect, useState } from "preact/hooks";
import { Workbench } from "./evaluate/Workbench";
import { EXAMPLES, isShowing } from "./examples";
import { FormatExplorer } from "./formats/FormatExplorer";
import { MyGpu } from "./gpu/MyGpu";
import { CopyButton, LinkContext } from "./parts/Copy";
import { toLink } from "./state/link";
import { CHOICES, type Editing, type State } from "./state/state";
import { useLinkedState } from "./state/useLinkedState";
import { Wave } from "./wave/Wave";

const VIEW_TITLES: Record<State["view"], string> = {
  evaluate: "Evaluate",
  error: "Error plot",
  wave: "AMD flags",
  formats: "Formats",
  gpu: "My GPU",
};

export function App() {
  const { state, update, linkProblem } = useLinkedState();
  const editing = { state, update };
  const link = () => toLink(state);
  return (
    <LinkContext.Provider value={link}>
      <header class="masthead">
        <h1>
          <img src="./icon.svg" alt="" width={28} height={28} />
          gpufloat <small>the very bits that a GPU gives</small>
        </h1>
        <nav aria-label="Views">
          {CHOICES.view.map((view) => (
            <button
              key={view}
              aria-current={view === state.view && "page"}
              onClick={() => update({ view })}
            >
              {VIEW_TITLES[view]}
            </button>
          ))}
        </nav>
        <div class="row">
          <ThemeSwitch />
          <CopyButton label="Copy link" class="primary" text={link} />
        </div>
      </header>
      <main>
        {linkProblem && (
          <p class="problem banner" role="alert">
            {linkProblem}
          </p>
        )}
        <Gallery {...editing} />
        {(state.view === "evaluate" || state.view === "error") && <Workbench {...editing} />}
        {state.view === "wave" && <Wave {...editing} />}
        {state.view === "formats" && <FormatExplorer {...editing} />}
        {state.view === "gpu" && <MyGpu />}
      </main>
      <footer>Everything is computed in your browser, and nothing is sent anywhere.</footer>
    </LinkContext.Provider>
  );
}

function Gallery({ state, update }: Editing) {
  const showing = EXAMPLES.find((example) => isShowing(example, state));
  return (
    <section class="gallery" aria-label="Gallery">
      <div class="strip">
        {EXAMPLES.map((example) => (
          <button
            key={example.title}
            aria-pressed={example === showing}
            onClick={() => update(example.change)}
          >
            {example.title}
          </button>
        ))}
      </div>
      <p>{showing?.story ?? "Choose an example above, or ask your own question below."}</p>
    </section>
  );
}

/** The theme is the reader's and not the link's, so it is no part of the State. */
function ThemeSwitch() {
  const [isFlipped, setFlipped] = useState(false);
  useEffect(() => {
    document.documentElement.classList.toggle("flipped", isFlipped);
  }, [isFlipped]);
  return (
    <button
      class="theme"
      aria-label="Swap light and dark"
      aria-pressed={isFlipped}
      onClick={() => setFlipped(!isFlipped)}
    />
  );
}
