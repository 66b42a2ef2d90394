// Shows the view that the address names, and keeps it up to date.

import { get, Outage, Refusal } from "./api.js";
import { clusterView } from "./cluster.js";
import { h, patchChildren } from "./dom.js";
import { jobView } from "./job.js";
import { withChoices } from "./widgets.js";

const REFRESH_MS = 1000;

const byId = (id) => document.getElementById(id);

let timer;
let latestRefresh = 0;

function refusalView(message) {
  const home = h("a", { href: "/" }, "Back to the cluster");
  const content = h("div.card.notice", h("h1", "Nothing to show"), h("p", message), home);
  return { title: "Nothing to show", live: false, content };
}

// Gives null if the master cannot be reached.
async function loadView() {
  const job = location.pathname.match(/^\/jobs\/([^/]+)/);
  try {
    return await (job ? jobView(job[1]) : clusterView());
  } catch (error) {
    if (error instanceof Refusal) return refusalView(error.message);
    if (error instanceof Outage) return null;
    throw error;
  }
}

function showConnection(view) {
  const text = view ? (view.live ? "Live" : "") : "Cannot reach the master; trying again";
  patchChildren(byId("connection"), h("span", text && h(view ? "span.good" : "span.bad", text)));
}

async function refresh() {
  clearTimeout(timer);
  const thisRefresh = ++latestRefresh;
  const view = await loadView();
  if (thisRefresh !== latestRefresh) return;
  showConnection(view);
  if (view) {
    document.title = `${view.title} · Millrace`;
    patchChildren(byId("view"), h("main", view.content));
  }
  if ((!view || view.live) && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
}

async function follow(event) {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const anotherView = link.pathname !== location.pathname;
  if (link.href !== location.href) history.pushState(null, "", link.href);
  await refresh();
  if (anotherView) {
    byId("view").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

async function share() {
  byId("share-link").value = location.origin + withChoices(await get("token"));
  byId("share-dialog").showModal();
  byId("share-link").select();
}

// The token is in a cookie by now, and need not stay on the screen.
history.replaceState(null, "", withChoices({ token: "" }));

document.addEventListener("click", follow);
document.addEventListener("visibilitychange", refresh);
addEventListener("popstate", refresh);
byId("share").addEventListener("click", share);
refresh();
