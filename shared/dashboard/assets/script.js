// Conveniences only: every page works without this script.
"use strict";

const REFRESH_MS = 2000;
// Each wait is a tenth longer than the last, so a forgotten tab stops asking after about a quarter of an hour.
const MAX_REFRESHES = 40;

const root = document.documentElement;
root.dataset.scripted = "";

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

async function copy(button) {
  const text = button.previousElementSibling;
  // Plain HTTP has no clipboard, and there the selection is left for the keyboard.
  if (!navigator.clipboard) return getSelection().selectAllChildren(text);
  await navigator.clipboard.writeText(text.textContent);
  button.dataset.copied = "";
  setTimeout(() => delete button.dataset.copied, 1500);
}

function isInUse(main) {
  const hasTyped = [...main.querySelectorAll(".finder input")].some((input) => input.value !== input.defaultValue);
  return hasTyped || !getSelection().isCollapsed || main.querySelector(":focus-visible, :active") !== null;
}

async function keepFresh() {
  for (let round = 0; round < MAX_REFRESHES && document.querySelector("main[data-live]"); round++) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS * 1.1 ** round));
    if (document.hidden) continue;
    const reply = await fetch(location.href).catch(() => null);
    if (reply?.redirected) return location.reload();
    if (!reply?.ok) continue;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main");
    const main = document.querySelector("main");
    if (fresh.textContent !== main.textContent && !isInUse(main)) main.replaceWith(fresh);
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.matches("[data-theme-switch]")) switchTheme();
});

// A second click on a sign-in link's button would find the link used up.
document.addEventListener("submit", (event) => {
  const { dataset } = event.submitter ?? event.target;
  if ("sent" in dataset) return event.preventDefault();
  dataset.sent = "";
  setTimeout(() => delete dataset.sent, 2000);
});

document.addEventListener("DOMContentLoaded", () => {
  const current = document.querySelector(".sidebar [aria-current]");
  if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 2;
  keepFresh();
});

// Last, since it throws where a browser forbids storage.
if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");
