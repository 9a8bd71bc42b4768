// Conveniences only: every page works without this script.
"use strict";

const REFRESH_MS = 2000;
// Each wait is a tenth longer than the last, so a forgotten tab stops asking after about a quarter of an hour.
const MAX_REFRESHES = 40;
const SEARCH_DELAY_MS = 150;

const root = document.documentElement;
root.dataset.scripted = "";
const chosenTheme = storage()?.getItem("theme");
if (chosenTheme) root.dataset.theme ??= chosenTheme;

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  storage()?.setItem("theme", root.dataset.theme);
}

// A browser that blocks third-party cookies may refuse a frame its storage too.
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

// Writes what was picked in the calendar into its text field, by the language's strftime pattern.
function writePicked(picker) {
  const [Y, m, d, H, M] = picker.value.split(/\D/);
  const part = (_, unpadded, letter) => (unpadded ? Number : String)({ Y, m, d, H, M }[letter]);
  const field = picker.closest(".typed-time").firstElementChild;
  field.value = picker.value && picker.dataset.pattern.replace(/%(-?)(\w)/g, part);
}

async function copy(button) {
  const text = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // Plain HTTP has no clipboard, and a frame may not be allowed it. The selection is left for the keyboard.
    return getSelection().selectAllChildren(text);
  }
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
    status.textContent = page.querySelector('.picker [role="status"]')?.textContent ?? status.dataset.failed;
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

document.addEventListener("input", ({ target }) => {
  if (target.matches(".calendar input")) writePicked(target);
});

// A second click on a sign-in link's button would find the link used up.
document.addEventListener("submit", (event) => {
  const { dataset } = event.submitter ?? event.target;
  if ("sent" in dataset) return event.preventDefault();
  dataset.sent = "";
  setTimeout(() => delete dataset.sent, 2000);
});

document.addEventListener("DOMContentLoaded", () => {
  const zone = document.querySelector('[name="browser_zone"]');
  if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const link = document.querySelector("[data-send-if-framed]");
  if (link && top !== self) {
    document.body.hidden = true;
    return link.submit();
  }
  // A frame cannot ask whether to send a form again, and shows an error instead. So going back leads to the form.
  if (top !== self && document.querySelector("[data-posted]")) history.replaceState(null, "", location.href);
  // In place of autofocus, which a frame cannot have.
  if (top !== self) document.querySelector("[aria-invalid]")?.focus();
  const current = document.querySelector(".sidebar [aria-current]");
  if (current) current.parentElement.scrollLeft = current.offsetLeft - innerWidth / 2;
  document.querySelectorAll(".picker").forEach(searchAsOneTypes);
  keepFresh();
});
