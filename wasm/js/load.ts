import * as binding from "./binding.js";
import { GpufloatError } from "./error.js";

let loading: Promise<unknown> | undefined;
let isLoaded = false;

/**
 * Loads the WebAssembly module, by default from beside this file. In a browser, await it before any
 * other call. Under Node the module is loaded on import, and this does nothing.
 */
export async function init(module?: string | URL | BufferSource): Promise<void> {
  loading ??= binding.default(module === undefined ? undefined : { module_or_path: module });
  try {
    await loading;
    isLoaded = true;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** @internal */
export function initFromBytes(module: BufferSource): void {
  loading = Promise.resolve(binding.initSync({ module }));
  isLoaded = true;
}

/** @internal */
export function loaded(): typeof binding {
  if (!isLoaded) throw new GpufloatError("NotLoaded", "gpufloat is not loaded: await init() first");
  return binding;
}
