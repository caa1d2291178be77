import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useWidth } from "./useWidth";

interface Props {
  label: string;
  headings: string[];
  rows: ComponentChildren[][];
}

/** The first cell of a row heads it. Where the columns do not fit, each row becomes a list. */
export function Table({ label, headings, rows }: Props) {
  const [frame] = useWidth<HTMLDivElement>();
  // A table that scrolled would cut numbers off, and 180 cut to 18 still looks whole.
  useLayoutEffect(() => {
    const fit = () => {
      const { current } = frame;
      current?.classList.remove("listed");
      current?.classList.toggle("listed", current.scrollWidth > current.clientWidth);
    };
    fit();
    if (document.fonts.status === "loading") void document.fonts.ready.then(fit);
  });
  return (
    <div ref={frame}>
      <table aria-label={label}>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([first, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{first}</th>
              {cells.map((cell, index) => (
                <td key={index} data-heading={headings[index + 1]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
