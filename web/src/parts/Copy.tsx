import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { attempt, messageOf } from "../attempt";
import type { Snippets } from "../copy/snippets";

const CONFIRMATION_MS = 1500;

/** Makes the link to what the page shows. */
export const LinkContext = createContext(() => location.href);

interface CopyButtonProps {
  label: string;
  class?: string;
  text: () => string;
}

export function CopyButton({ label, text, ...rest }: CopyButtonProps) {
  const [outcome, setOutcome] = useState<{ problem?: string }>();
  useEffect(() => {
    if (!outcome || outcome.problem) return;
    const timer = setTimeout(() => setOutcome(undefined), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      setOutcome({});
    } catch (error) {
      setOutcome({ problem: isSecureContext ? messageOf(error) : "the clipboard needs HTTPS" });
    }
  };
  return (
    <span class="copy">
      <button {...rest} onClick={() => void copy()} onBlur={() => setOutcome(undefined)}>
        {label}
      </button>
      <span role="status">
        {outcome && (outcome.problem ? `Not copied: ${outcome.problem}` : "Copied")}
      </span>
    </span>
  );
}

export function CopyBar({ snippets }: { snippets: () => Snippets }) {
  const link = useContext(LinkContext);
  const markdown = () => {
    const address = attempt(link).value;
    return `${snippets().markdown}\n${address ? `\n[Open in the gpufloat playground](${address})\n` : ""}`;
  };
  return (
    <div class="copy-bar" role="group" aria-label="Copy as">
      <span aria-hidden>Copy as</span>
      <CopyButton label="Command" text={() => snippets().command} />
      <CopyButton label="Rust" text={() => snippets().rust} />
      <CopyButton label="Markdown" text={markdown} />
    </div>
  );
}
