import type { Accuracy } from "gpufloat";
import { useEffect, useState } from "preact/hooks";
import type { Reply, Request } from "./worker";

/** So that typing does not start a worker for each key. */
const START_DELAY_MS = 200;

interface Search {
  /** From 0 to 1, while it runs. */
  progress?: number;
  problem?: string;
  /** Of the last search that ended well. */
  found?: { request: Request; entries: Accuracy[] };
}

/** Searches whenever the request changes. It must be memoised; without one, nothing runs. */
export function useSearch(request: Request | undefined): Search {
  const [search, setSearch] = useState<Search>({});
  useEffect(() => {
    const report = (news: Search) => setSearch(({ found }) => ({ found, ...news }));
    report({ progress: request && 0 });
    if (!request) return;

    let worker: Worker | undefined;
    const timer = setTimeout(() => {
      worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        report("entries" in data ? { found: { request, entries: data.entries } } : data);
      };
      worker.onerror = () => report({ problem: "The worker could not be started." });
      worker.postMessage(request);
    }, START_DELAY_MS);
    return () => {
      clearTimeout(timer);
      worker?.terminate();
    };
  }, [request]);
  return search;
}
