// Measurements in words.

export function figure(size: number): string {
  const rounded = Number(size.toPrecision(4));
  return rounded !== 0 && (Math.abs(size) < 1e-3 || Math.abs(size) >= 1e6)
    ? rounded.toExponential()
    : String(rounded);
}

/** With its sign, from a number or from decimal text. */
export function ulps(amount: number | string): string {
  const text = typeof amount === "number" ? figure(amount) : amount;
  return `${text === "0" || text.startsWith("-") ? "" : "+"}${text} ulp`;
}

export function count(number: number): string {
  return number.toLocaleString("en");
}
