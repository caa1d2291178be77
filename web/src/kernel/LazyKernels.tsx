// Fetches the view, its editor and its WebAssembly module when it is first opened.

import type { ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { messageOf } from "../attempt";
import { Problem } from "../parts/controls";
import { Kept, useKept } from "../state/kept";
import type { Editing } from "../state/state";

const loaded = new Kept<{ View?: ComponentType<Editing>; problem?: string }>({});

async function load() {
  const [{ Kernels }] = await Promise.all([
    import("./Kernels"),
    import("./module").then(({ compiled }) => compiled()),
  ]);
  return Kernels;
}

export function LazyKernels(editing: Editing) {
  const { View, problem } = useKept(loaded);
  useEffect(() => {
    load().then(
      (View) => loaded.set({ View }),
      (error: unknown) => loaded.set({ problem: messageOf(error) }),
    );
  }, []);
  if (View) return <View {...editing} />;
  return problem ? (
    <Problem text={`This view did not load, so reload the page. ${problem}`} />
  ) : (
    <p class="empty" role="status">
      Loading the editor and the kernels' machine.
    </p>
  );
}
