// The pages work without this. It adds the choice of theme, keys, local times, and the live view.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const FIELDS = "input:not([type=hidden]), textarea";
const STAMP_EVERY = 2000;

// Set before the first paint. Storage may be switched off.
root.classList.add("scripts");
try {
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
} catch {}

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.theme = root.dataset.theme;
  } catch {}
}

// Keys. Whatever has a shortcut names it in aria-keyshortcuts.

function onKey(event) {
  if (event.altKey || event.isComposing) return;
  const edit = byId("edit");
  const modified = event.ctrlKey || event.metaKey;
  if (edit?.open && event.key === "Enter" && (modified || event.target.id === "short_answer")) {
    // The long answer is saved as the reviewer's too, so a new short one does not pass it unseen.
    const answer = byId("own_answer");
    if (modified || !answer.value.trim()) byId("save").click();
    else {
      answer.focus();
      answer.select();
    }
  } else if (modified) {
    return;
  } else if (edit?.open && event.key === "Escape") {
    event.target.blur();
    edit.open = false;
  } else if (event.target.matches(FIELDS)) {
    const done = event.key === "Enter" && !event.shiftKey && event.target.closest("#review .fields");
    if (event.key !== "Escape" && !done) return;
    event.target.blur();
  } else if (!useShortcut(event) && !moveAmongRows(event.key)) {
    return;
  }
  event.preventDefault();
}

function useShortcut(event) {
  const target = [...document.querySelectorAll("[aria-keyshortcuts]")].find((one) => one.getAttribute("aria-keyshortcuts") === event.key);
  if (!target) return false;
  if (event.repeat || getComputedStyle(target).display === "none") return true; // a held key gives one verdict
  const edit = target.closest("#edit");
  if (edit) edit.open = true;
  const field = edit?.querySelector(FIELDS) ?? (target.matches(FIELDS) && target);
  if (field) {
    field.focus();
    if (field.tagName === "INPUT") field.select();
  } else {
    target.click();
  }
  return true;
}

function moveAmongRows(key) {
  if (key !== "j" && key !== "k") return false;
  const rows = [...document.querySelectorAll("[data-row]")];
  const next = rows.indexOf(document.activeElement) + (key === "j" ? 1 : -1);
  rows[Math.max(0, Math.min(next, rows.length - 1))]?.focus();
  return true;
}

// Leafing through an original leaves one step in the history, so that Back returns to the review that opened it.
function onClick(event) {
  const link = event.target.closest("[data-back], [data-replace]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if ("replace" in link.dataset) location.replace(link.href);
  else if (window.navigation?.canGoBack) history.back();
  else return;
  event.preventDefault();
}

function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time[datetime]")) {
    time.title = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// The live view. #live is fetched again every data-every, or when the stamp of its data-run is no longer data-stamp.

// Put the new part in place of the old, keeping what the reader has opened, typed and scrolled, and the focus.
function swap(old, fresh) {
  const stops = (part) => [...part.querySelectorAll(`a[href], summary, button, ${FIELDS}`)];
  const focused = document.activeElement;
  const position = stops(old).indexOf(focused);
  const scrolled = byId("grid")?.scrollLeft;
  for (const details of fresh.querySelectorAll("details")) details.open = byId(details.id)?.open ?? false;
  if (fresh.isEqualNode(old)) return;
  for (const field of fresh.querySelectorAll(FIELDS)) field.value = byId(field.id)?.value ?? field.value;
  old.replaceWith(fresh);
  if (scrolled) byId("grid")?.scrollTo(scrolled, 0);
  if (position >= 0) (byId(focused.id) ?? stops(fresh)[position])?.focus({ preventScroll: true });
}

// Gives what the reader should be told, if anything.
async function refresh(live) {
  const selecting = !getSelection().isCollapsed;
  if (live.dataset.run) {
    const reply = await fetch(`/runs/${live.dataset.run}/stamp`);
    if (reply.status === 404) return location.reload();
    if (!reply.ok) return "Not updating";
    if (!live.dataset.stamp || live.dataset.stamp === (await reply.text())) return;
  }
  const reply = await fetch(location.href);
  if (reply.status === 404) return location.reload();
  if (!reply.ok) return "Not updating";
  if (selecting) return "Not updating while text is selected";
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  showLocalTimes(page);
  swap(live, page.getElementById("live"));
  byId("total")?.replaceWith(page.getElementById("total"));
}

async function follow() {
  for (let live; (live = byId("live")) && (live.dataset.every || live.dataset.run); ) {
    await new Promise((wake) => setTimeout(wake, live.dataset.every ?? STAMP_EVERY));
    if (!document.hidden) byId("connection").textContent = (await refresh(live).catch(() => "Not updating")) ?? "";
  }
}

// Not every browser prints what a closed <details> holds.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});

addEventListener("keydown", onKey);
addEventListener("click", onClick);
addEventListener("DOMContentLoaded", () => {
  // The cookie has the token now. An address that is copied from here should not.
  const plain = location.pathname.replace(/^\/token\/[^/]*\/*/, document.querySelector(".brand").pathname);
  if (plain !== location.pathname) history.replaceState(null, "", plain + location.search + location.hash);
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", switchTheme);
  showLocalTimes(document);
  follow();
});
