// The pieces that every view is made of. All that a user can choose is in the address, so each
// control is a link.

import { h } from "./dom.js";
import { count, percent, words } from "./format.js";

export const PAGE_SIZE = 25;

export const choice = (name) => new URLSearchParams(location.search).get(name) ?? "";

// The offset that the page number called `name` stands for.
export const offsetOf = (name) => Math.max(0, (parseInt(choice(name), 10) || 1) - 1) * PAGE_SIZE;

// This view's address with some choices changed. An empty value removes one.
export function withChoices(changes) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url.pathname + url.search;
}

export function card(title, aside, ...content) {
  return h("section.card", { "aria-label": title }, h("header", h("h2", title), aside), content);
}

export const empty = (...content) => h("p.empty", content);

export const badge = (state) => h(`span.badge.${state}`, words(state));

// `tone` is good, busy, warning or bad.
export const verdict = (tone, sentence) => h(`p.verdict.${tone}`, { id: "verdict" }, sentence);

// Each tile is a label, a figure and a remark.
export function tiles(...list) {
  const tile = ([label, figure, remark]) =>
    h("div.card", h("dt", label), h("dd.figure", figure), h("dd.quiet", remark));
  return h("dl.tiles", list.map(tile));
}

export function meter(label, fraction, colour) {
  return h(
    "span.meter",
    { role: "progressbar", "aria-label": label, "aria-valuenow": Math.floor(fraction * 100) },
    h(`span.${colour}`, { style: `width: ${percent(fraction)}` }),
  );
}

export const gauge = (label, fraction, colour, text) =>
  h("span.gauge", meter(label, fraction, colour), h("span", text));

// `columns` maps each heading to a function from a row to its cell. A heading that starts with >
// is a figure's, and is set to the right.
export function table(columns, rows) {
  const cell = (tag, heading, content) => h(heading[0] === ">" ? `${tag}.right` : tag, content);
  const entries = Object.entries(columns);
  const head = entries.map(([heading]) => cell("th", heading, heading.replace(">", "")));
  const cells = (row) => entries.map(([heading, show]) => cell("td", heading, show(row)));
  const body = rows.map((row) => h("tr", cells(row)));
  return h("div.scroll", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

export function facts(pairs) {
  const fact = ([name, value]) => h("div", h("dt", name), h("dd", value));
  return h("dl.facts", pairs.map(fact));
}

// Links between pages, whose number is the choice called `name`.
export function pager(name, total) {
  const offset = offsetOf(name);
  if (total <= PAGE_SIZE && offset === 0) return null;
  const page = offset / PAGE_SIZE + 1;
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const step = (text, to) => {
    const there = Math.max(1, Math.min(to, last));
    const href = withChoices({ [name]: there === 1 ? "" : there });
    return h("a.button", { href, "aria-disabled": there === page }, text);
  };
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    h("span.quiet", `Page ${count(page)} of ${count(last)}, ${count(total)} in all`),
    [step("First", 1), step("Previous", page - 1), step("Next", page + 1), step("Last", last)],
  );
}

// One link for each value of the choice called `name`. Following one also drops `dependent`.
export function tabs(name, labels, dependent) {
  const tab = ([value, label]) => {
    const href = withChoices({ [name]: value, [dependent]: "" });
    return h("a", { href, "aria-current": choice(name) === value }, label);
  };
  return h("nav.tabs", { "aria-label": words(name) }, Object.entries(labels).map(tab));
}
