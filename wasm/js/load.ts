import * as binding from "./binding.js";
import { loader } from "./loader.js";

const own = loader("gpufloat", binding);

/**
 * Loads the WebAssembly module, by default from beside this file. In a browser, await it before any
 * other call. Under Node the module is loaded on import, and this does nothing.
 */
export const init = own.init;

/** @internal */
export const { initFromBytes, loaded } = own;
