import { freeing, optionalText, text } from "../input.js";
import { type Argument, type Arguments, copyInto, passed } from "./arguments.js";
import type * as binding from "./binding.js";
import { GpufloatError } from "./error.js";
import { loaded } from "./load.js";
import type { Comparison, KernelSignature, Report } from "./reports.js";

/** PTX, or AMD's assembly with its descriptor and metadata. The entry is needed if there are several. */
export type KernelSource = ({ ptx: string } | { amdgcn: string }) & { entry?: string | undefined };

export interface KernelSettings {
  /** A target, a product or an architecture. */
  chip: string;
  /** For PTX: false fuses nothing, as under ptxas's `--fmad=false`. */
  contract?: boolean | undefined;
  /** For AMD's assembly: changes the MODE that it starts with. */
  mode?: string | undefined;
}

/** Along x; or along x and y, or all three. */
export type Dimensions = number | readonly number[];

export interface Launch {
  grid: Dimensions;
  block: Dimensions;
  /** The bytes of dynamic shared memory. */
  shared?: number | undefined;
  /** Chooses the order of the blocks, and of the threads at an atomic. Zero is ascending order. */
  seed?: number | undefined;
  /** After so many steps of one block, a loop counts as endless. */
  max_steps?: number | undefined;
  /** Whether to find where NaNs, infinities and flushes are born. That is slow. */
  births?: boolean | undefined;
}

export interface RunSettings extends Launch {
  /** Fills the module's `__constant__` and `__device__` variables. */
  variables?: Readonly<Record<string, Argument>> | undefined;
  /** Asks for the history of one element: `["y", 3]`, or by the buffer's shape, `["c", 2, 5]`. */
  why?: readonly [name: string, ...index: number[]] | undefined;
  /** Called many times a second. What it throws ends the run, and is thrown again. */
  onProgress?: ((done: number, total: number) => void) | undefined;
}

function read(source: KernelSource): [text: string, isPtx: boolean] {
  if (typeof source !== "object" || "ptx" in source === "amdgcn" in source) {
    throw new GpufloatError("BadSettings", "a kernel is { ptx } or { amdgcn }");
  }
  return [text("ptx" in source ? source.ptx : source.amdgcn, "the source"), "ptx" in source];
}

function launchJson({ grid, block, ...rest }: Launch): string {
  const triple = (sizes: Dimensions | undefined, what: string) => {
    const all = [sizes ?? []].flat();
    if (all.length >= 1 && all.length <= 3) return [...all, 1, 1].slice(0, 3);
    throw new GpufloatError("BadSettings", `the ${what} needs one, two or three sizes`);
  };
  return JSON.stringify({ grid: triple(grid, "grid"), block: triple(block, "block"), ...rest });
}

/** An exception must not pass through WebAssembly, which would not unwind its stack. */
function watching(
  onProgress: RunSettings["onProgress"],
  run: (watcher: object) => string,
): unknown {
  const thrown: unknown[] = [];
  const progress = (done: number, total: number) => {
    try {
      onProgress?.(done, total);
    } catch (error) {
      thrown.push(error);
    }
    return thrown.length === 0;
  };
  try {
    return JSON.parse(run({ progress }));
  } catch (error) {
    throw thrown.length > 0 ? thrown[0] : error;
  }
}

/** The names of the kernels in a text, in order. */
export function listKernels(source: KernelSource): string[] {
  return loaded().list_kernels(...read(source));
}

/** A whole kernel for one chip, checked and ready to launch. */
export class Kernel {
  readonly #kernel: binding.Kernel;
  readonly signature: KernelSignature;

  /** Whatever could not run is refused here, by its line. */
  constructor(source: KernelSource, { chip, ...options }: KernelSettings) {
    this.#kernel = new (loaded().Kernel)(
      ...read(source),
      optionalText(source.entry, "the entry"),
      text(chip, "the chip"),
      JSON.stringify(options),
    );
    this.signature = JSON.parse(this.#kernel.signature()) as KernelSignature;
  }

  /** The text with each of ptxas's choices written out, line for line. It is what runs. */
  explicit(): string {
    return this.#kernel.explicit();
  }

  /** Runs every block, and writes the buffers in place. A fault throws, and leaves them as they were. */
  run(settings: RunSettings, given: Arguments): Report {
    const { variables, why, onProgress, ...launch } = settings;
    const all = passed(given, variables, why);
    return freeing(new (loaded().Arguments)(), (copies) => {
      copyInto(copies, all);
      const report = watching(onProgress, (watcher) =>
        this.#kernel.run(launchJson(launch), copies, watcher),
      ) as Report;
      for (const [place, { buffer }] of all.entries()) buffer?.bytes.set(copies.take(place) ?? []);
      return report;
    });
  }

  /** Runs this kernel and another on copies of the arguments. `against` changes the other's launch. */
  compare(
    other: Kernel,
    settings: RunSettings & { against?: Partial<Launch> | undefined },
    given: Arguments,
  ): Comparison {
    const { variables, why, onProgress, against, ...launch } = settings;
    const all = passed(given, variables, why);
    const launches = [launchJson(launch), launchJson({ ...launch, ...against })] as const;
    return freeing(new (loaded().Arguments)(), (copies) => {
      copyInto(copies, all);
      const [found, explanation] = watching(onProgress, (watcher) =>
        this.#kernel.compare(launches[0], other.#kernel, launches[1], copies, watcher),
      ) as [Omit<Comparison, "outputs">, string];
      const outputsOf = (side: number) =>
        Object.fromEntries(
          all.flatMap(({ name, buffer }, place) => {
            const isWritten = found.reports.some((report) => report.arguments[place]?.is_written);
            const bytes = isWritten && copies.take_of_side(side, place);
            if (!buffer || !bytes) return [];
            return [[name, { type: buffer.type, shape: buffer.shape, bytes }]];
          }),
        );
      const parting = found.parting && { ...found.parting, explanation };
      return { ...found, parting, outputs: [outputsOf(0), outputsOf(1)] };
    });
  }
}
