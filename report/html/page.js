// What every page's script starts with: helpers, the address, and search. The other scripts are
// appended to this one. They take all they need from attributes and only ever set text, so that no
// name can become markup.
/* exported element, shape, range, numbers, percent, quantity, readCommits */
"use strict";

const SVG = "http://www.w3.org/2000/svg";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const numbers = (list) => (list || "").split(" ").filter(Boolean).map(Number);
const onLoad = (install) => document.addEventListener("DOMContentLoaded", install);

function percent(fraction) {
  const size = Math.abs(fraction * 100);
  const sign = size < 0.005 ? "" : fraction < 0 ? "-" : "+";
  return `${sign}${size.toFixed(size < 0.995 ? 2 : 1)}%`;
}

// A value in the unit that suits it. A whole count keeps every digit.
function quantity(value, { unit, size, rawUnit }) {
  const whole = Number.isInteger(value) && rawUnit !== "s" && !rawUnit.endsWith("/s");
  const digits = whole ? 21 : Math.max(6, Math.floor(Math.log10(Math.abs(value / size))) + 1);
  const text = (whole ? value : value / size)
    .toLocaleString("en-US", { maximumSignificantDigits: Math.min(digits, 21) });
  return `${text} ${whole ? rawUnit : unit}`.trim();
}

function readCommits() {
  return window.commits.map(([id, time, subject, run, onlyBase]) =>
    ({ id, time: (time || "").slice(0, 16).replace("T", " "), subject, run, onlyBase }));
}

// What a visitor has chosen is kept after the # of the address, so that it outlasts a reload, a
// step back, or being sent to someone else.
const address = {
  get: (name) => new URLSearchParams(location.hash.slice(1)).get(name) || "",

  // An empty value removes its name.
  set(values) {
    const chosen = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(values))
      value ? chosen.set(name, value) : chosen.delete(name);
    history.replaceState(null, "", String(chosen) ? `#${chosen}` : location.href.split("#")[0]);
  },

  // Calls `restore` now, and whenever the visitor changes the address.
  follow(restore) {
    window.addEventListener("hashchange", restore);
    restore();
  },
};

// Search

function searchedText(row) {
  const shown = all(".name, .badge:not([hidden]), .found", row).map((cell) => cell.textContent);
  const unshown = all("[data-search]", row).map((cell) => cell.dataset.search);
  return [...shown, ...unshown].join(" ").toLowerCase();
}

// "#12" is a whole number, so it is not found in "#120".
const holds = (text, word) =>
  /^#\d+$/.test(word) ? new RegExp(`${word}(?!\\d)`).test(text) : text.includes(word);

function installSearch(input) {
  const filter = () => {
    const words = input.value.toLowerCase().split(/[\s*]+/).filter(Boolean);
    const rows = all(".searched tbody tr:not(.samples, .absent)");
    for (const row of rows) {
      const text = words.length ? searchedText(row) : "";
      row.hidden = !words.every((word) => holds(text, word));
      if (row.samples) row.samples.hidden = row.hidden;
    }
    const shown = rows.filter((row) => !row.hidden).length;
    input.nextSibling.value = words.length ? `${shown} of ${rows.length}` : "";
  };
  const stops = () =>
    [input, ...all(".searched tr:not([hidden], .absent) .name > :is(a, button):first-child")];

  input.addEventListener("input", () => {
    filter();
    address.set({ q: input.value });
  });
  document.addEventListener("rowschange", filter);
  address.follow(() => {
    input.value = address.get("q");
    filter();
  });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.form) return;
    const list = stops();
    const at = list.indexOf(event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && at !== 0) input.focus();
    else if (event.key === "Enter" && at === 0 && list[1]) list[1].click();
    else if (step && at >= 0) list[clamp(at + step, 0, list.length - 1)].focus();
    else return;
    event.preventDefault();
  });
}

onLoad(() => all("input[type=search]").forEach(installSearch));
