// Saves a table or a figure. Opened from a file, a page would only navigate to it.
"use strict";

const CONTENTS = document.currentScript.dataset.contents;
let contents;

function save(name, parts) {
  const type = name.endsWith(".svg") ? "image/svg+xml" : "text/csv";
  element("a", { href: URL.createObjectURL(new Blob(parts, { type })), download: name }).click();
}

for (const link of all("a.download[href]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    await (contents ??= new Promise((onload) => document.head.append(element("script", { src: CONTENTS, onload }))));
    const [first, ...rest] = DOWNLOADS[link.download];
    // A table is saved as it is shown: filtered and sorted.
    const listing = link.closest(".listing");
    const shown = listing && all("[data-row]:not([hidden])", listing).map((row) => rest[row.dataset.row]);
    save(link.download, [first, ...(shown ?? rest)]);
  });
}
