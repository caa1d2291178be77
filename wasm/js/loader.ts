// Loads one of the package's WebAssembly modules, once.

import { GpufloatError } from "./error.js";

type Given = string | URL | BufferSource | WebAssembly.Module;

interface Binding {
  default: (settings?: { module_or_path: Given }) => Promise<unknown>;
  initSync: (settings: { module: BufferSource }) => unknown;
}

export function loader<B extends Binding>(name: string, binding: B) {
  let loading: Promise<unknown> | undefined;
  let isLoaded = false;
  return {
    init: async (module?: Given): Promise<void> => {
      loading ??= binding.default(module === undefined ? undefined : { module_or_path: module });
      try {
        await loading;
        isLoaded = true;
      } catch (error) {
        loading = undefined;
        throw error;
      }
    },
    initFromBytes: (module: BufferSource): void => {
      loading = Promise.resolve(binding.initSync({ module }));
      isLoaded = true;
    },
    loaded: (): B => {
      if (isLoaded) return binding;
      throw new GpufloatError("NotLoaded", `${name} is not loaded: await init() first`);
    },
  };
}
