// Checks and runs kernels off the page's thread. The page cancels a job by ending the worker.

import { init, type KernelBuffer, listKernels } from "gpufloat/kernel";
import { attempt, messageOf } from "../attempt";
import { type Checked, type Jobs, type Outcome, type Reply, type Request } from "./jobs";
import { parametersOf, rowsFor } from "./rows";
import { type Side, sidesOf } from "./sides";
import { argumentsOf, kernelOf, launchOf, sourceOf } from "./typed";

const PROGRESS_MS = 50;

class SideError extends Error {
  constructor(
    readonly side: number,
    message: string,
  ) {
    super(message);
  }
}

const reply = (message: Reply<unknown>) => postMessage(message);

function onSide<T>(side: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof WebAssembly.RuntimeError ? error : new SideError(side, messageOf(error));
  }
}

function check(side: Side): Checked {
  const { value: entries = [], problem } = attempt(() => listKernels(sourceOf(side)));
  if (problem) return { entries, problem };
  const kernel = attempt(() => kernelOf(side, entries));
  return { entries, signature: kernel.value?.signature, problem: kernel.problem };
}

let lastTold = 0;

function onProgress(done: number, total: number) {
  if (performance.now() - lastTold < PROGRESS_MS) return;
  lastTold = performance.now();
  reply({ progress: done / total || 0 });
}

function run({ fields, files, why }: Jobs["run"]): Outcome {
  const sides = sidesOf(fields);
  const ready = sides.map((side, place) =>
    onSide(place, () => ({
      kernel: kernelOf(side, listKernels(sourceOf(side))),
      launch: launchOf(side, sides[0] ?? side, why ? { ...fields, births: "off" } : fields),
    })),
  );
  const [first, second] = ready;
  if (!first) throw new Error("there is nothing to run");
  const parameters = parametersOf(ready.map(({ kernel }) => kernel.signature));
  const rows = rowsFor(parameters, fields.arguments);
  const { given, variables } = argumentsOf(rows, first.launch, files);
  const settings = { ...first.launch, variables, why, onProgress };
  const runFirst = () => onSide(0, () => first.kernel.run(settings, given));

  if (!second) {
    const report = runFirst();
    const all = { ...given, ...variables };
    const written = report.arguments.filter(({ name, is_written }) => is_written && name in all);
    const outputs = Object.fromEntries(
      written.map(({ name }) => [name, all[name] as KernelBuffer]),
    );
    return { reports: [report], outputs: [outputs], differences: [], parting: null };
  }
  try {
    return first.kernel.compare(second.kernel, { ...settings, against: second.launch }, given);
  } catch (error) {
    // The error names the chip that met it. Where both have one chip, the first side runs alone.
    const [, chip, message = ""] = /^(\w+): (.*)$/s.exec(messageOf(error)) ?? [];
    const side = ready.findLastIndex(({ kernel }) => kernel.signature.chip === chip);
    if (side === -1) throw error;
    if (side === 1 && first.kernel.signature.chip === chip) runFirst();
    throw new SideError(side, message);
  }
}

async function answer(request: Request & { module: WebAssembly.Module }) {
  await init(request.module);
  if (request.kind === "check") return sidesOf(request.job.fields).map(check);
  const outcome = run(request.job);
  // The page has those of the run that it asks about.
  return request.job.why ? { ...outcome, outputs: [] } : outcome;
}

function failureOf(error: unknown) {
  if (error instanceof SideError) return { message: error.message, side: error.side };
  const advice = error instanceof WebAssembly.RuntimeError ? "It may have run out of memory: " : "";
  return { message: advice + messageOf(error) };
}

addEventListener("message", ({ data }: MessageEvent<Parameters<typeof answer>[0]>) => {
  answer(data).then(
    (found) => reply({ answer: found }),
    (error: unknown) => reply({ failure: failureOf(error) }),
  );
});
