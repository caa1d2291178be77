import type { Answers, Jobs, Reply } from "./jobs";
import { compiled } from "./module";

/** Gives a job a worker of its own, which frees its memory at the end. It gives what cancels the job. */
export function ask<Kind extends keyof Jobs>(
  kind: Kind,
  job: Jobs[Kind],
  onReply: (reply: Reply<Answers[Kind]>) => void,
): () => void {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const end = () => {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
  };
  const pass = (reply: Reply<Answers[Kind]>) => {
    if (!("progress" in reply)) end();
    onReply(reply);
  };
  worker.onmessage = ({ data }: MessageEvent<Reply<Answers[Kind]>>) => pass(data);
  worker.onerror = () => pass({ failure: { message: "The worker could not be started." } });
  void compiled().then((module) => worker.postMessage({ module, kind, job }));
  return end;
}
