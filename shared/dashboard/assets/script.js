// Conveniences only: every page works without this script.
"use strict";

const REFRESH_MS = 2000;
// Each wait is a tenth longer than the last, so a forgotten tab stops asking after about a quarter of an hour.
const MAX_REFRESHES = 40;
const SEARCH_DELAY_MS = 150;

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
  const searches = [...main.querySelectorAll(".finder input, .filters input")];
  const hasTyped = searches.some((input) => input.value !== input.defaultValue);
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

// The server searches, as it does without this script. Only the picker's own fields are sent.
function searchAsOneTypes(picker) {
  const box = picker.querySelector('[type="search"]');
  const button = picker.querySelector("button");
  const request = () => {
    const fields = [box.form.elements.csrf, box, button, ...picker.querySelectorAll(":checked")];
    return new URLSearchParams(fields.map(({ name, value }) => [name, value]));
  };
  let timer;
  async function search() {
    const body = request();
    const reply = await fetch(box.form.getAttribute("action"), { method: "POST", body }).catch(() => null);
    const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
    if (`${request()}` !== `${body}`) return searchSoon();
    const status = picker.querySelector('[role="status"]');
    status.textContent = page.querySelector('.picker [role="status"]')?.textContent ?? "The search failed. Try again, or reload the page.";
    const results = page.querySelector(".picker .results");
    if (!results) return;
    const hadFocus = picker.querySelector(".results:focus-within");
    picker.querySelector(".results").replaceWith(results);
    if (hadFocus) results.querySelector("summary")?.focus();
  }
  function searchSoon() {
    clearTimeout(timer);
    timer = setTimeout(search, SEARCH_DELAY_MS);
  }
  // Enter in another field should press the form's own button.
  button.type = "button";
  box.addEventListener("input", searchSoon);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    searchSoon();
  });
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
  document.querySelectorAll(".picker").forEach(searchAsOneTypes);
  keepFresh();
});

// Last, since it throws where a browser forbids storage.
if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");
