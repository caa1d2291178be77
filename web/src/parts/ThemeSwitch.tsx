// The theme is the reader's and not the link's, so it is no part of the State.

import { useState } from "preact/hooks";
import { attempt } from "../attempt";

const KEY = "gpufloat-theme";
const FLIPPED = "flipped";
const { classList } = document.documentElement;

export function restoreTheme(): void {
  classList.toggle(FLIPPED, attempt(() => localStorage.getItem(KEY)).value === FLIPPED);
}

export function ThemeSwitch() {
  const [isFlipped, setFlipped] = useState(classList.contains(FLIPPED));
  const flip = () => {
    setFlipped(classList.toggle(FLIPPED));
    attempt(() => localStorage.setItem(KEY, isFlipped ? "" : FLIPPED));
  };
  return (
    <button
      class="theme"
      aria-label="Swap light and dark"
      aria-pressed={isFlipped}
      onClick={flip}
    />
  );
}
