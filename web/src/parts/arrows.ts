// A row of many buttons is one stop for Tab, and the arrow keys move within it.

/** With `columns`, the buttons are a grid. */
export function moveFocusByArrows(event: KeyboardEvent, columns = 0): void {
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
  const at = buttons.indexOf(event.target as HTMLButtonElement);
  const targets: Partial<Record<string, number>> = {
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
    Home: 0,
    End: buttons.length - 1,
    ...(columns > 0 && { ArrowUp: at - columns, ArrowDown: at + columns }),
  };
  const target = targets[event.key];
  if (target === undefined) return;
  event.preventDefault();
  buttons[target]?.focus();
}
