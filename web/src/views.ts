// The views, in the order of CHOICES.view. Their fields are in state/state.ts.

import type { ComponentType } from "preact";
import { Workbench } from "./evaluate/Workbench";
import { FormatExplorer } from "./formats/FormatExplorer";
import { MyGpu } from "./gpu/MyGpu";
import { LazyKernels } from "./kernel/LazyKernels";
import type { Editing, State } from "./state/state";
import { Wave } from "./wave/Wave";

export const VIEWS: Record<State["view"], { title: string; Body: ComponentType<Editing> }> = {
  evaluate: { title: "Evaluate", Body: Workbench },
  error: { title: "Error plot", Body: Workbench },
  kernels: { title: "Kernels", Body: LazyKernels },
  wave: { title: "AMD flags", Body: Wave },
  formats: { title: "Formats", Body: FormatExplorer },
  gpu: { title: "My GPU", Body: MyGpu },
};
