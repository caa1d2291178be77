// Measures errors off the page's thread. The page cancels a search by ending the worker.

import { type Accuracy, accuracy, init, type Options, type Source } from "gpufloat";
import { messageOf } from "../attempt";

export interface Request {
  source: Source;
  settings: Options & {
    chips: string[];
    ranges: string[];
    samples: number;
    reference: string | undefined;
  };
}

export type Reply = { progress: number } | { entries: Accuracy[] } | { problem: string };

const reply = (message: Reply) => postMessage(message);

async function measure({ source, settings }: Request) {
  await init();
  // The count starts again with each chip.
  let chip = -1;
  const onProgress = (done: number, total: number) => {
    if (done === 0) chip++;
    reply({ progress: (chip + done / total) / settings.chips.length });
  };
  reply({ entries: accuracy(source, { ...settings, onProgress }) });
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  measure(data).catch((error: unknown) => reply({ problem: messageOf(error) }));
});
