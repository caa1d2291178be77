import { EXAMPLES, isShowing } from "./examples";
import { CopyButton, LinkContext } from "./parts/Copy";
import { ThemeSwitch } from "./parts/ThemeSwitch";
import { toLink } from "./state/link";
import { CHOICES, type Editing } from "./state/state";
import { useLinkedState } from "./state/useLinkedState";
import { VIEWS } from "./views";

export function App() {
  const { linkProblem, ...editing } = useLinkedState();
  const { state, visit } = editing;
  const { Body } = VIEWS[state.view];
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
              onClick={() => visit({ view })}
            >
              {VIEWS[view].title}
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
        <Body {...editing} />
      </main>
      <footer>Everything is computed in your browser, and nothing is sent anywhere.</footer>
    </LinkContext.Provider>
  );
}

function Gallery({ state, visit }: Editing) {
  const showing = EXAMPLES.find((example) => isShowing(example, state));
  return (
    <section class="gallery" aria-label="Gallery">
      <div class="strip">
        {EXAMPLES.map((example) => (
          <button
            key={example.title}
            aria-pressed={example === showing}
            onClick={() => visit(example.change)}
          >
            {example.title}
          </button>
        ))}
      </div>
      <p>{showing?.story ?? "Choose an example above, or ask your own question below."}</p>
    </section>
  );
}
