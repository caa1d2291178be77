import type { Accuracy } from "gpufloat";
import { useEffect, useState } from "preact/hooks";
import { Kept, useKept } from "../state/kept";
import type { Reply, Request } from "./worker";

/** So that typing does not start a worker for each key. */
const START_DELAY_MS = 200;
const MAX_KEPT = 12;

// A search goes by its request as JSON, so that one which is asked for again is known.
const finished = new Kept<[key: string, entries: Accuracy[]][]>([]);
const cancelled = new Kept<string | undefined>(undefined);

interface Search {
  /** From 0 to 1, while it runs. */
  progress?: number;
  problem?: string;
  /** The answer to this very request. */
  entries?: Accuracy[];
  isCancelled: boolean;
  setCancelled: (isCancelled: boolean) => void;
}

/** Searches, unless the answer is known. Without a request, nothing runs. */
export function useSearch(request: Request | undefined): Search {
  const key = request && JSON.stringify(request);
  const entries = useKept(finished).find(([known]) => known === key)?.[1];
  const isCancelled = useKept(cancelled) === key && key !== undefined;
  const wanted = entries || isCancelled ? undefined : key;

  const [news, setNews] = useState<{ key: string; progress?: number; problem?: string }>();
  useEffect(() => {
    if (!wanted) return;
    let worker: Worker | undefined;
    const hear = (reply: Reply) => {
      if (!("entries" in reply)) setNews({ key: wanted, ...reply });
      else finished.set([[wanted, reply.entries], ...finished.value.slice(0, MAX_KEPT - 1)]);
    };
    const timer = setTimeout(() => {
      worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
      worker.onmessage = ({ data }: MessageEvent<Reply>) => hear(data);
      worker.onerror = () => hear({ problem: "The worker could not be started." });
      worker.postMessage(JSON.parse(wanted));
    }, START_DELAY_MS);
    return () => {
      clearTimeout(timer);
      worker?.terminate();
      setNews(undefined);
    };
  }, [wanted]);

  return {
    ...(wanted && (news?.key === wanted ? news : { progress: 0 })),
    entries,
    isCancelled,
    setCancelled: (is) => cancelled.set(is ? key : undefined),
  };
}
