import { init } from "gpufloat";
import { render } from "preact";
import { App } from "./App";
import { restoreTheme } from "./parts/ThemeSwitch";

async function start(status: HTMLElement) {
  try {
    await init();
  } catch (error) {
    status.textContent = `gpufloat did not load. It needs WebAssembly with SIMD. ${String(error)}`;
    return;
  }
  status.remove();
  render(<App />, document.body);
}

restoreTheme();
void start(document.getElementById("loading") ?? document.body);
