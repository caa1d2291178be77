// The WebAssembly module. It is compiled once, so that a new worker starts quickly.

import { init } from "gpufloat/kernel";
import address from "gpufloat/kernel.wasm?url";

let compiling: Promise<WebAssembly.Module> | undefined;

async function compile() {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const module = await WebAssembly.compile(await response.arrayBuffer());
  await init(module);
  return module;
}

export const compiled = () => (compiling ??= compile());
