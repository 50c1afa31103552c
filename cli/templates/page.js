// @ts-check
"use strict";

const PAGE = 25;

/**
 * A cell's number, with ages in hours, or else its text.
 * @param {Element} cell
 * @returns {number | string}
 */
function sortKey(cell) {
  const text = cell.textContent ?? "";
  if (!cell.classList.contains("figure")) return text.toLowerCase();
  const unit = text.endsWith("days") ? 24 : text.endsWith("min") ? 1 / 60 : 1;
  return text === "" ? -1 : Number.parseFloat(text.replaceAll(",", "")) * unit;
}

/**
 * Makes the table of commits sortable and searchable, and shows it a page at a time.
 * @param {Element} section
 * @returns {void}
 */
function enliven(section) {
  const table = section.querySelector("table");
  const search = section.querySelector("input");
  const tally = section.querySelector("output");
  if (!table || !search || !tally) return;
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => ({
    row,
    text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  }));
  const more = section.appendChild(document.createElement("button"));
  more.textContent = "Show more";
  let limit = PAGE;

  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter(({ text }) => words.every((word) => text.includes(word)));
    body.replaceChildren(...found.slice(0, limit).map(({ row }) => row));
    tally.textContent = `${Math.min(limit, found.length)} of ${found.length.toLocaleString("en")} shown`;
    more.hidden = found.length <= limit;
  };

  const headers = [...table.querySelectorAll("th")];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    header.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const descends = before ? before === "ascending" : header.classList.contains("figure");
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", descends ? "descending" : "ascending");
      const keys = new Map(rows.map((entry) => [entry, sortKey(entry.row.cells[column])]));
      rows.sort((a, b) => {
        const [first, second] = [keys.get(a) ?? 0, keys.get(b) ?? 0];
        return (Number(first > second) - Number(first < second)) * (descends ? -1 : 1);
      });
      draw();
    });
  });
  search.addEventListener("input", () => {
    limit = PAGE;
    draw();
  });
  more.addEventListener("click", () => {
    limit *= 4;
    draw();
  });
  search.parentElement?.removeAttribute("hidden");
  draw();
  section.classList.add("live");
}

for (const section of document.querySelectorAll("#commits")) enliven(section);
