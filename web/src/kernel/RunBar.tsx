// Run and Cancel, and how the last run stands. It stays in sight as the page scrolls.

import { Problem } from "../parts/controls";
import { lastRun, type Run } from "./runs";

interface Props {
  /** Of what the fields now hold. */
  run: Run | undefined;
  hasStaleResult: boolean;
  names: string[];
  onRun: () => void;
}

export function RunBar({ run, hasStaleResult, names, onRun }: Props) {
  const { progress, failure, outcome } = run ?? {};
  const isRunning = progress !== undefined;
  const whose = names.length > 1 && failure?.side !== undefined ? names[failure.side] : undefined;
  const idle = hasStaleResult ? "The results are out of date." : "Not run yet.";
  return (
    <div class="run-bar" role="group" aria-label="Run">
      <button
        class="primary"
        aria-keyshortcuts="Control+Enter Meta+Enter"
        title="Ctrl+Enter"
        onClick={isRunning ? () => lastRun.cancel() : onRun}
      >
        {isRunning ? "Cancel" : "Run"}
      </button>
      {isRunning && <progress aria-label="Running" value={progress || undefined} />}
      <Problem text={failure && (whose ? `${whose}: ${failure.message}` : failure.message)} />
      <span class="quiet" role="status">
        {!run && idle}
        {outcome && "Done."}
        {run?.isCancelled && "Cancelled."}
      </span>
    </div>
  );
}
