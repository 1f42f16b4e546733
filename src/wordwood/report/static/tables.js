// Sorts and filters the tables of a page.
"use strict";

const natural = new Intl.Collator(undefined, { numeric: true });

function sortBy(table, heading) {
  const numeric = heading.classList.contains("n");
  const before = heading.getAttribute("aria-sort");
  const falling = before ? before === "ascending" : numeric;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");

  const body = table.tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? Number(cell.dataset.value) : cell.textContent };
  });
  const compare = numeric ? (a, b) => a - b : natural.compare;
  // Rows without a value stay last in either direction.
  keyed.sort(
    (a, b) => Number.isNaN(a.key) - Number.isNaN(b.key) || (falling ? -1 : 1) * compare(a.key, b.key),
  );
  body.replaceChildren(...keyed.map(({ row }) => row));
}

function filterable(panel, table, search) {
  const rows = [...table.tBodies[0].rows];
  const plain = (text) => text.normalize().toLowerCase();
  const texts = rows.map((row) => plain([...row.cells].map((cell) => cell.textContent).join(" ")));
  const menus = [...panel.querySelectorAll("select")];
  const valueOf = (row, menu) => row.cells[menu.dataset.column].textContent;
  for (const menu of menus) {
    for (const value of new Set(rows.map((row) => valueOf(row, menu)))) {
      menu.add(new Option(value, value));
    }
  }
  function apply() {
    const words = plain(search.value).split(/\s+/);
    rows.forEach((row, index) => {
      row.hidden =
        !words.every((word) => texts[index].includes(word)) ||
        menus.some((menu) => menu.value && menu.value !== valueOf(row, menu));
    });
    const shown = rows.filter((row) => !row.hidden).length;
    panel.querySelector("output").textContent = `${shown} of ${rows.length}`;
  }
  panel.addEventListener("input", apply);
  addEventListener("pageshow", apply); // going back restores the controls
}

for (const table of document.querySelectorAll("table.sortable")) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  const panel = table.closest(".panel");
  const search = panel.querySelector("input");
  if (search) filterable(panel, table, search);
}
