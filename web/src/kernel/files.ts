// The files that were dropped. They are too large for the State, so a reload loses them.

import { MAX_BUFFER_BYTES } from "gpufloat/kernel";

export const files = new Map<string, Uint8Array>();

/** Gives its key, which no other file will have. The oldest are forgotten to make room. */
export async function keepFile(file: File): Promise<string> {
  if (file.size > MAX_BUFFER_BYTES) {
    throw new Error(`${file.name} is larger than ${MAX_BUFFER_BYTES >> 20} MiB`);
  }
  const key = Math.random().toString(36).slice(2);
  files.set(key, new Uint8Array(await file.arrayBuffer()));
  let held = [...files.values()].reduce((sum, bytes) => sum + bytes.length, 0);
  for (const [old, bytes] of files) {
    if (held <= 2 * MAX_BUFFER_BYTES) break;
    files.delete(old);
    held -= bytes.length;
  }
  return key;
}

export function saveFile(name: string, bytes: Uint8Array): void {
  const address = URL.createObjectURL(new Blob([bytes.slice()]));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
