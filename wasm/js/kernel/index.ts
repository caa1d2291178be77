export { type ErrorKind, GpufloatError } from "../error.js";
export type { Argument, Arguments } from "./arguments.js";
export {
  type Census,
  census,
  elements,
  fill,
  type KernelBuffer,
  MAX_BUFFER_BYTES,
  type Pattern,
  readNpy,
  writeNpy,
} from "./buffer.js";
export {
  type Dimensions,
  Kernel,
  type KernelSettings,
  type KernelSource,
  type Launch,
  listKernels,
  type RunSettings,
} from "./kernel.js";
export { init } from "./load.js";
export type * from "./reports.js";
