// What every page has: the link that skips its header, and a memory of how it was left.
// Names only ever enter a page as text nodes and attribute values.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// The address belongs to the viewer, so this link leaves it alone.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.querySelector("main").focus();
});

// Each entry of the browser's history has its own memory, which Back and reload both find.
// It is not kept in the entry itself, since changing that can cancel a step back.
let memories = {};
try {
  memories = JSON.parse(sessionStorage[location.pathname] ?? "{}");
  addEventListener("pagehide", () => (sessionStorage[location.pathname] = JSON.stringify(memories)));
} catch {
  // Storage is turned off.
}

function memory() {
  if (!history.state) history.replaceState(String(Math.random()), "");
  return (memories[history.state] ??= {});
}

const remembered = (key) => memory()[key];
const remember = (values) => Object.assign(memory(), values);

function rememberPlace() {
  remember({
    top: scrollY,
    open: all("details").map((details) => details.open),
    boxes: all(".scroll").map((box) => [box.scrollLeft, box.scrollTop]),
  });
}

function restorePlace() {
  all("details").forEach((details, index) => (details.open = remembered("open")?.[index]));
  all(".scroll").forEach((box, index) => box.scrollTo(...(remembered("boxes")?.[index] ?? [0, 0])));
  scrollTo(0, remembered("top") ?? 0);
}

history.scrollRestoration = "manual";
addEventListener("load", () => {
  // Figures have their heights by now.
  if (remembered("top") !== undefined) restorePlace();
  for (const type of ["scroll", "toggle", "click"]) addEventListener(type, rememberPlace, true);
});
