// The pages work without this. It adds the choice of theme, keys, local times, and the live view.
"use strict";

const root = document.documentElement;

// Set before the first paint. Storage may be switched off.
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

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const search = document.getElementById("search");
  if (event.target === search) {
    if (event.key === "Escape") search.blur();
  } else if (event.key === "/" && search) {
    event.preventDefault();
    search.select();
    search.focus();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll("[data-row]")];
    const next = rows.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1);
    rows[Math.max(0, Math.min(next, rows.length - 1))]?.focus();
  }
}

function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    time.title = time.textContent;
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// Put the new part in place of the old, keeping what the reader has opened, and where the focus is.
function swap(old, fresh) {
  const stops = (part) => [...part.querySelectorAll("a[href], summary")];
  const focused = document.activeElement;
  const position = stops(old).indexOf(focused);
  for (const details of fresh.querySelectorAll("details")) {
    details.open = document.getElementById(details.id)?.open ?? false;
  }
  if (fresh.isEqualNode(old)) return;
  old.replaceWith(fresh);
  if (position >= 0) (document.getElementById(focused.id) ?? stops(fresh)[position])?.focus({ preventScroll: true });
}

async function refresh() {
  const reply = await fetch(location.href);
  if (reply.status === 404) return location.reload();
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  showLocalTimes(page);
  swap(document.getElementById("live"), page.getElementById("live"));
  document.getElementById("total")?.replaceWith(page.getElementById("total"));
}

async function follow() {
  const connection = document.getElementById("connection");
  for (let every; (every = document.getElementById("live")?.dataset.every); ) {
    await new Promise((wake) => setTimeout(wake, every));
    if (document.hidden || !getSelection().isCollapsed) continue;
    try {
      await refresh();
      connection.textContent = "";
    } catch {
      connection.textContent = "Not updating";
    }
  }
}

addEventListener("keydown", onKey);
addEventListener("DOMContentLoaded", () => {
  const theme = document.getElementById("theme");
  theme.hidden = false;
  theme.addEventListener("click", switchTheme);
  showLocalTimes(document);
  follow();
});
