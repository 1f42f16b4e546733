// Shows one class (#class=3, or #class=3&as=5 for one kind of mistake) or one image (#image=7).
// Names only ever enter the page as text nodes and attribute values.
"use strict";

const GALLERY = document.currentScript.dataset.gallery;
const FIRST_TILES = 48;
const pictured = new Set(THUMBNAILS);
const rowOf = new Map(MODEL.image.map((image, row) => [image, row]));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const answerOf = (row) => MODEL.top[row][0];
const rowsOf = (label) => [...MODEL.true.keys()].filter((row) => MODEL.true[row] === label);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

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
  const meter = element("i", { className: "meter" });
  meter.style.setProperty("--value", share);
  return element("li", {}, element("span", {}, ...name), meter, element("b", {}, value));
}

function group(title, rows, total, caption) {
  const tile = (row) => {
    const [right, text] = caption(row);
    const link = { href: `#image=${MODEL.image[row]}`, title: MODEL.name[row] };
    const label = element("span", { className: right ? "right" : "wrong" }, `${right ? "✓" : "✗"} ${text}`);
    return element("a", { className: "tile", ...link }, picture(row), label);
  };
  const tiles = element("div", { className: "tiles" }, ...rows.slice(0, FIRST_TILES).map(tile));
  const count = rows.length < total ? `${rows.length} listed of ${total}` : `${total}`;
  const heading = element("h3", {}, title, " ", element("small", {}, count));
  const made = element("div", { className: "group" }, heading, tiles);
  if (rows.length > FIRST_TILES) {
    const more = element("button", { className: "more" }, `Show all ${rows.length}`);
    more.addEventListener("click", () => {
      tiles.append(...rows.slice(FIRST_TILES).map(tile));
      tiles.children[FIRST_TILES].focus();
      more.remove();
    });
    made.append(more);
  }
  return made;
}

// The axes were drawn when the browser was built; only the line differs between classes.
function showCurve(figure, label) {
  figure.hidden = !MODEL.count[label];
  const points = MODEL.permille[label].map((value, i, all) => [(i + 1) / all.length, value / 1000]);
  const svg = new DOMParser().parseFromString(AXES, "image/svg+xml");
  const line = svg.querySelector("#line0 path");
  const [left, bottom, right, top] = line.getAttribute("d").match(/[\d.]+/g).map(Number);
  const at = ([x, y]) => `${left + x * (right - left)} ${bottom + y * (top - bottom)}`;
  line.setAttribute("d", `M ${[[0, points[0][1]], ...points].map(at).join(" L ")}`);
  for (const marker of svg.querySelectorAll("#line0 use")) marker.remove();
  const url = (type, text) => `data:${type};charset=utf-8,${encodeURIComponent(text)}`;
  const drawing = url("image/svg+xml", new XMLSerializer().serializeToString(svg));
  figure.querySelector("img").src = figure.querySelector("[data-kind=svg]").href = drawing;
  figure.querySelector("[data-kind=csv]").href = url("text/csv", ["recall,precision", ...points, ""].join("\n"));
}

function neighbours(view, previous, next) {
  for (const [rel, href] of [["prev", previous], ["next", next]]) {
    Object.assign(view.querySelector(`[rel=${rel}]`), { href: href || "#", hidden: !href });
  }
}

function showClass(view, label, taken) {
  const { classes } = MODEL;
  const count = MODEL.count[label];
  const right = MODEL.right[label];
  view.querySelector("h2").textContent = classes[label];
  neighbours(view, label > 0 && `#class=${label - 1}`, label + 1 < classes.length && `#class=${label + 1}`);

  const facts = { "Test images": count, Right: right, Wrong: count - right };
  if (count) Object.assign(facts, { Accuracy: percent(right / count), AP: percent(MODEL.ap[label]) });
  const terms = Object.entries(facts).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  view.querySelector("dl").replaceChildren(...terms);

  const answers = MODEL.answers[label];
  const lines = answers.slice(0, 7).map(([answer, n]) => {
    const link = element("a", { href: `#class=${label}&as=${answer}` }, classes[answer]);
    return scoreLine([link, answer === label ? " ✓" : ""], n / count, n);
  });
  view.querySelector(".scores").replaceChildren(...lines);
  showCurve(view.querySelector(".chart"), label);

  const hasPicture = (row) => pictured.has(MODEL.picture[row]);
  const rows = rowsOf(label).sort((a, b) => hasPicture(b) - hasPicture(a));
  const answered = (row) => [MODEL.rank[row] === 1, classes[answerOf(row)]];
  const truly = (row) => [MODEL.true[row] === label, classes[MODEL.true[row]]];
  const highest = MODEL.highest[label].map((image) => rowOf.get(image)).filter((row) => row >= 0);
  const groups = [
    ["Wrong, with the answer given", rows.filter((row) => MODEL.rank[row] > 1), count - right, answered],
    ["Right", rows.filter((row) => MODEL.rank[row] === 1), right, answered],
    ["Highest scores for this class, with the true class", highest, MODEL.highest[label].length, truly],
  ];
  const total = new Map(answers).get(taken);
  if (total) {
    groups.unshift([`Taken for ${classes[taken]}`, rows.filter((row) => answerOf(row) === taken), total, answered]);
  }
  view.querySelector(".groups").replaceChildren(...groups.filter((g) => g[2]).map((g) => group(...g)));
}

function showImage(view, row) {
  const label = MODEL.true[row];
  const rank = MODEL.rank[row];
  view.querySelector("h2").textContent = MODEL.name[row];
  const own = rowsOf(label);
  const link = (other) => other >= 0 && `#image=${MODEL.image[other]}`;
  neighbours(view, link(own[own.indexOf(row) - 1]), link(own[own.indexOf(row) + 1]));

  const portrait = view.querySelector(".portrait");
  portrait.hidden = !pictured.has(MODEL.picture[row]);
  portrait.replaceChildren(picture(row));
  const mark = element("b", { className: rank === 1 ? "right" : "wrong" }, rank === 1 ? "✓ Right." : "✗ Wrong.");
  const ending = rank === 1 ? "." : `, which comes at place ${rank}.`;
  view.querySelector(".verdict").replaceChildren(mark, " The true class is ", classLink(label), ending);

  const scores = MODEL.top[row].map((answer, place) => [answer, MODEL.topScore[row][place]]);
  if (rank > scores.length) scores.push([label, MODEL.trueScore[row]]);
  // Votes and probabilities run from 0 to 1; an SVM's margins may lie anywhere.
  const values = scores.map(([, score]) => score);
  const low = Math.min(0, 1.1 * Math.min(...values));
  const high = Math.max(1, ...values);
  const lines = scores.map(([answer, score]) =>
    scoreLine([classLink(answer), answer === label ? " (true)" : ""], (score - low) / (high - low), score.toFixed(3)),
  );
  view.querySelector(".scores").replaceChildren(...lines);

  const votes = view.querySelector(".votes");
  votes.hidden = !MODEL.voted.includes(MODEL.image[row]);
  if (!votes.hidden) votes.querySelector("img").src = `votes-${MODEL.image[row]}.jpg`;
}

function show(event) {
  if (event && location.hash === "#main") return;
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (key) => parseInt(asked.get(key));
  const label = asked.has("class") ? number("class") : 0;
  let kind = label in MODEL.classes ? "class" : "absent";
  if (asked.has("image")) kind = rowOf.has(number("image")) ? "image" : "absent";
  for (const id of ["class", "image", "absent"]) document.getElementById(id).hidden = id !== kind;
  const view = document.getElementById(kind);
  if (kind === "class") showClass(view, label, number("as"));
  if (kind === "image") showImage(view, rowOf.get(number("image")));
  if (event) view.querySelector("h2")?.focus();
}

addEventListener("hashchange", show);
show();
