// Shows one class (#class=3, or #class=3&as=5 for one kind of mistake) or one image (#image=7).
// An image's address also names the list that it was reached from: #image=7&class=3&list=wrong.
"use strict";

const GALLERY = document.currentScript.dataset.gallery;
const FIRST_TILES = 48;
const TITLE = document.title;
const pictured = new Set(THUMBNAILS);
const rowOf = new Map(MODEL.image.map((image, row) => [image, row]));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const answerOf = (row) => MODEL.top[row][0];
const rowsOf = (label) => [...MODEL.true.keys()].filter((row) => MODEL.true[row] === label);

function classLink(label) {
  return element("a", { href: `#class=${label}` }, MODEL.classes[label]);
}

function picture(row) {
  const key = MODEL.picture[row];
  if (!pictured.has(key)) {
    return element("span", { className: "blank" }, MODEL.name[row]);
  }
  return element("img", { src: `${GALLERY}/${key}.jpg`, alt: MODEL.name[row], loading: "lazy" });
}

function scoreLine(name, share, value) {
  const meter = element("i", { className: share === null ? "" : "meter" });
  meter.style.setProperty("--value", share);
  return element("li", {}, element("span", {}, ...name), meter, element("b", {}, value));
}

// The lists of a class's images, by name. `total` counts those too that the caps left out.
function listsOf(label, taken) {
  const { classes, count, right } = MODEL;
  const hasPicture = (row) => pictured.has(MODEL.picture[row]);
  const own = rowsOf(label).sort((a, b) => hasPicture(b) - hasPicture(a));
  const answered = (row) => [MODEL.rank[row] === 1, classes[answerOf(row)]];
  const truly = (row) => [MODEL.true[row] === label, classes[MODEL.true[row]]];
  const highest = MODEL.highest[label].map((image) => rowOf.get(image)).filter((row) => row >= 0);
  const mistaken = own.filter((row) => answerOf(row) === taken);
  const lists = {
    taken: [`Taken for ${classes[taken]}`, mistaken, new Map(MODEL.answers[label]).get(taken) ?? mistaken.length, answered],
    wrong: ["Wrong, with the answer given", own.filter((row) => MODEL.rank[row] > 1), count[label] - right[label], answered],
    right: ["Right", own.filter((row) => MODEL.rank[row] === 1), right[label], answered],
    highest: ["Highest scores for this class, with the true class", highest, MODEL.highest[label].length, truly],
  };
  const home = `class=${label}` + (taken in classes ? `&as=${taken}` : "");
  return Object.entries(lists).map(([name, [title, rows, total, caption]]) => {
    const href = (row) => `#image=${MODEL.image[row]}&${home}&list=${name}`;
    return { name, title, rows, total, caption, label, href, home: `#${home}&list=${name}` };
  });
}

function group({ name, title, rows, total, caption, href }) {
  const tile = (row) => {
    const [right, text] = caption(row);
    const label = element("span", { className: right ? "right" : "wrong" }, `${right ? "✓" : "✗"} ${text}`);
    return element("a", { className: "tile", href: href(row), title: MODEL.name[row] }, picture(row), label);
  };
  const shown = remembered(name) ? rows : rows.slice(0, FIRST_TILES);
  const tiles = element("div", { className: "tiles" }, ...shown.map(tile));
  const count = rows.length < total ? `${rows.length} listed of ${total}` : `${total}`;
  const heading = element("h3", {}, title, " ", element("small", {}, count));
  const made = element("div", { className: "group", id: `list-${name}` }, heading, tiles);
  if (rows.length > shown.length) {
    const more = element("button", { className: "more" }, `Show all ${rows.length}`);
    more.addEventListener("click", () => {
      tiles.append(...rows.slice(FIRST_TILES).map(tile));
      tiles.children[FIRST_TILES].focus();
      more.remove();
      remember({ [name]: true });
    });
    made.append(more);
  }
  return made;
}

// The axes were drawn when the browser was built; only the line differs between classes.
function showCurve(figure, label) {
  figure.hidden = !MODEL.count[label];
  const values = new Float32Array(Uint8Array.from(atob(MODEL.precision[label]), (c) => c.charCodeAt()).buffer);
  const points = [...values].map((value, index) => [(index + 1) / values.length, value]);
  const svg = new DOMParser().parseFromString(AXES, "image/svg+xml");
  const line = svg.querySelector("#line0 path");
  const [left, bottom, right, top] = line.getAttribute("d").match(/[\d.]+/g).map(Number);
  const at = ([x, y]) => `${left + x * (right - left)} ${bottom + y * (top - bottom)}`;
  line.setAttribute("d", `M ${[[0, points[0][1]], ...points].map(at).join(" L ")}`);
  for (const marker of svg.querySelectorAll("#line0 use")) marker.remove();
  const drawing = new XMLSerializer().serializeToString(svg);
  figure.querySelector("img").src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(drawing)}`;
  const files = { svg: drawing, csv: ["recall,precision", ...points, ""].join("\n") };
  for (const [kind, text] of Object.entries(files)) {
    const link = figure.querySelector(`[data-kind=${kind}]`);
    link.href = location.hash || "#";
    link.onclick = (event) => {
      event.preventDefault();
      save(`${figure.dataset.name}.class-${label}.precision-recall.${kind}`, [text]);
    };
  }
}

function heading(view, text, previous, next) {
  view.querySelector("h2").textContent = text;
  document.title = `${text} · ${TITLE}`;
  for (const [rel, href] of [["prev", previous], ["next", next]]) {
    Object.assign(view.querySelector(`[rel=${rel}]`), { href: href || "#", hidden: !href });
  }
}

function showClass(view, label, taken) {
  const { classes } = MODEL;
  const count = MODEL.count[label];
  const right = MODEL.right[label];
  heading(view, classes[label], label > 0 && `#class=${label - 1}`, label + 1 < classes.length && `#class=${label + 1}`);

  const facts = { "Test images": count, Right: right, Wrong: count - right };
  if (count) Object.assign(facts, { Accuracy: percent(right / count), AP: percent(MODEL.ap[label]) });
  const terms = Object.entries(facts).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  view.querySelector("dl").replaceChildren(...terms);

  const lines = MODEL.answers[label].map(([answer, n]) => {
    const link = element("a", { href: `#class=${label}&as=${answer}` }, classes[answer]);
    return scoreLine([link, answer === label ? " ✓" : ""], n / count, n);
  });
  const rest = MODEL.answers[label].reduce((left, [, n]) => left - n, count);
  if (rest) lines.push(scoreLine(["other classes"], rest / count, rest));
  view.querySelector(".scores").replaceChildren(...lines);
  showCurve(view.querySelector(".chart"), label);

  // What was asked for comes first, or a phone would hide it under the panels.
  const [asked, ...others] = listsOf(label, taken).map((list) => (list.total ? [group(list)] : []));
  view.querySelector(".asked").replaceChildren(...asked);
  view.querySelector(".groups").replaceChildren(...others.flat());
}

function verdict(row) {
  const label = MODEL.true[row];
  const rank = MODEL.rank[row];
  const mark = (className, text) => element("b", { className }, text);
  const truth = [" The true class is ", classLink(label)];
  if (rank === 1) return [mark("right", "✓ Right."), ...truth, "."];
  if (!MODEL.tied.includes(MODEL.image[row])) return [mark("wrong", "✗ Wrong."), ...truth, `, which comes at place ${rank}.`];
  const ending = ". A tie goes to the class that is listed first, so it counts as wrong.";
  return [mark("wrong", "✗ A tie."), ...truth, ", which scores as high as ", classLink(answerOf(row)), ending];
}

function showImage(view, row, list) {
  const label = MODEL.true[row];
  const place = list.rows.indexOf(row);
  const [previous, next] = [-1, 1].map((by) => place + by in list.rows && list.href(list.rows[place + by]));
  heading(view, MODEL.name[row], previous, next);
  view.querySelector("output").textContent = `${place + 1} of ${list.rows.length}`;
  const back = `↑ ${MODEL.classes[list.label]}: ${list.name === "taken" ? list.title : list.title.split(",")[0]}`;
  Object.assign(view.querySelector("[rel=up]"), { href: list.home, textContent: back });

  const portrait = view.querySelector(".portrait");
  portrait.hidden = !pictured.has(MODEL.picture[row]);
  portrait.replaceChildren(picture(row));
  view.querySelector(".verdict").replaceChildren(...verdict(row));

  const scores = MODEL.top[row].map((answer, place) => [answer, MODEL.topScore[row][place]]);
  if (MODEL.rank[row] > scores.length) scores.push([label, MODEL.trueScore[row]]);
  const lines = scores.map(([answer, score]) =>
    scoreLine([classLink(answer), answer === label ? " (true)" : ""], MODEL.shares ? score : null, score.toFixed(3)),
  );
  view.querySelector(".scores").replaceChildren(...lines);
  view.querySelector(".margins").hidden = MODEL.shares;

  const votes = view.querySelector(".votes");
  votes.hidden = !MODEL.voted.includes(MODEL.image[row]);
  if (!votes.hidden) votes.querySelector("img").src = `votes-${MODEL.image[row]}.jpg`;
}

function show(event) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (key) => parseInt(asked.get(key));
  const row = rowOf.get(number("image"));
  const label = asked.has("class") ? number("class") : (MODEL.true[row] ?? 0);
  let kind = asked.has("image") ? "image" : "class";
  if (!(label in MODEL.classes) || (kind === "image" && row === undefined)) kind = "absent";
  for (const id of ["class", "image", "absent"]) document.getElementById(id).hidden = id !== kind;
  const view = document.getElementById(kind);
  if (kind === "class") showClass(view, label, number("as"));
  if (kind === "image") {
    const lists = [...listsOf(label, number("as")), ...listsOf(MODEL.true[row])].filter((own) => own.rows.includes(row));
    showImage(view, row, lists.find((own) => own.name === asked.get("list")) ?? lists[0]);
  }
  if (event) view.querySelector("h2")?.focus({ preventScroll: true });
  const fresh = remembered("top") === undefined;
  restorePlace();
  if (kind === "class" && fresh) view.querySelector(`#list-${CSS.escape(asked.get("list"))}`)?.scrollIntoView();
}

// Stepping through images adds nothing to the history, so Back still leads to their list.
for (const link of all("#image [rel=prev], #image [rel=next]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.replaceState(history.state, "", link.href);
    show(event);
  });
}

addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (!rel || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  document.querySelector(`section:not([hidden]) [rel=${rel}]:not([hidden])`)?.click();
});
addEventListener("hashchange", show);
show();
