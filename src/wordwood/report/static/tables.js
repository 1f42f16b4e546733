// Sorts and filters the tables of a page, and its list of words.
"use strict";

const natural = new Intl.Collator(undefined, { numeric: true });

function sortBy(table, column, falling) {
  const headings = table.tHead.rows[0].cells;
  for (const other of headings) other.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", falling ? "descending" : "ascending");

  const numeric = headings[column].classList.contains("n");
  const body = table.tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[column];
    return { row, key: numeric ? Number(cell.dataset.value) : cell.textContent };
  });
  const compare = numeric ? (a, b) => a - b : natural.compare;
  // Rows without a value stay last in either direction.
  keyed.sort(
    (a, b) =>
      Number.isNaN(a.key) - Number.isNaN(b.key) ||
      (falling ? -1 : 1) * compare(a.key, b.key) ||
      a.row.dataset.row - b.row.dataset.row,
  );
  body.replaceChildren(...keyed.map(({ row }) => row));
}

function sortable(table, key) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const order = [heading.cellIndex, before ? before === "ascending" : heading.classList.contains("n")];
      sortBy(table, ...order);
      remember({ [key]: order });
    });
  }
  if (remembered(key)) sortBy(table, ...remembered(key));
}

const plain = (text) => text.normalize().toLowerCase().replace(/(\d),(?=\d{3})/g, "$1");

// A word may stand anywhere, but a number or a setting is whole: T=1 is not T=100.
function pattern(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  if (/^\d+$/.test(word)) return new RegExp(`(?<![\\d.])${literal}(?!\\d)`);
  if (/.=[\d.]*\d$/.test(word)) return new RegExp(`(?<!\\w)${literal}(?!\\.?\\d)`);
  return new RegExp(literal);
}

function filterable(listing, rows, search, key) {
  const texts = rows.map((row) => plain([...row.children].map((cell) => cell.textContent).join(" ")));
  const menus = all("select", listing);
  const valueOf = (row, menu) => row.cells[menu.dataset.column].textContent;
  for (const menu of menus) {
    for (const value of new Set(rows.map((row) => valueOf(row, menu)))) {
      menu.add(new Option(value, value));
    }
  }
  function apply() {
    const patterns = plain(search.value).split(/\s+/).map(pattern);
    rows.forEach((row, index) => {
      row.hidden =
        !patterns.every((own) => own.test(texts[index])) ||
        menus.some((menu) => menu.value && menu.value !== valueOf(row, menu));
    });
    listing.querySelector("output").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  }
  const controls = [search, ...menus];
  controls.forEach((control, index) => {
    control.autocomplete = "off";
    control.value = remembered(key)?.[index] ?? "";
  });
  listing.addEventListener("input", () => {
    apply();
    remember({ [key]: controls.map((control) => control.value) });
  });
  apply();
}

all(".listing").forEach((listing, number) => {
  const rows = all("tbody tr, .words li", listing);
  rows.forEach((row, index) => (row.dataset.row = index));
  const [table, search] = ["table", "input"].map((tag) => listing.querySelector(tag));
  if (search) filterable(listing, rows, search, `filter${number}`);
  if (table) sortable(table, `sort${number}`);
});
