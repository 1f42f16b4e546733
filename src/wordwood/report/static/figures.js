// The points of plots, and pictures at full size.
"use strict";

// In pixels: how far a click may be from its point, and how much nearer that must be than the next.
const REACH = 22;
const CLEAR = { mouse: 2, touch: 7 };

function byDistance(plot, event) {
  const distance = (link) => {
    const box = link.getBoundingClientRect();
    return Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
  };
  const found = all(":scope > a", plot).map((link) => ({ link, far: distance(link) }));
  return found.filter(({ far }) => far <= REACH).sort((a, b) => a.far - b.far);
}

const dialog = document.body.appendChild(element("dialog", {}));
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

function showDialog(title, buttons, ...content) {
  const close = element("button", { className: "more", onclick: () => dialog.close() }, "Close");
  const bar = element("div", { className: "bar" }, element("h3", {}, title), ...buttons, close);
  dialog.replaceChildren(element("div", {}, bar, ...content));
  dialog.ariaLabel = title;
  dialog.onkeydown = null;
  if (!dialog.open) dialog.showModal();
  close.focus();
}

// Links overlap where points crowd, so the nearest wins. Between equals, the reader chooses.
for (const plot of all(".plot:has(a)")) {
  plot.addEventListener("pointermove", (event) => {
    plot.querySelector(".near")?.classList.remove("near");
    byDistance(plot, event)[0]?.link.classList.add("near");
  });
  plot.addEventListener("click", (event) => {
    const found = byDistance(plot, event);
    const close = found.filter(({ far }) => far <= found[0].far + (CLEAR[event.pointerType] ?? CLEAR.mouse));
    if (!close.length || (close.length === 1 && close[0].link === event.target)) return;
    event.preventDefault();
    if (close.length === 1) return void (close[0].link.href && location.assign(close[0].link.href));
    const item = ({ link }) => element("li", {}, link.href ? element("a", { href: link.href }, link.title) : link.title);
    showDialog("These points lie together", [], element("ul", {}, ...close.map(item)));
  });
}

function showPicture(figures, index) {
  const { src, alt } = figures[index].querySelector("img");
  const step = (by) => figures[index + by] && showPicture(figures, index + by);
  const button = (text, by) =>
    element("button", { className: "more", disabled: !figures[index + by], onclick: () => step(by) }, text);
  const place = element("output", {}, `${index + 1} of ${figures.length}`);
  showDialog(alt, [button("← Previous", -1), place, button("Next →", 1)], element("img", { src, alt }));
  dialog.onkeydown = (event) => step({ ArrowLeft: -1, ArrowRight: 1 }[event.key]);
}

for (const figures of all(".pictures").map((block) => all("figure", block))) {
  figures.forEach((figure, index) => {
    figure.querySelector("a").addEventListener("click", (event) => {
      event.preventDefault();
      showPicture(figures, index);
    });
  });
}
addEventListener("pagehide", () => dialog.close());
