// The page's links and its contents.

/** Go to what a link names: open what is folded around it, and show a pair or a channel in its live view. */
function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (showPair(id)) return;
  for (let part = target; part; part = part.parentElement) if (part.tagName === "DETAILS") part.open = true;
  if (id === "method") target.nextElementSibling.open = true;
  target.scrollIntoView();
  if (target.tagName === "TR") target.querySelector("[data-chart]")?.click();
}

document.body.classList.add("scripted");
addEventListener("click", (event) => {
  const id = event.target.closest?.("a[href^='#']")?.hash.slice(1);
  if (!id) return;
  // The browser would go to a pair's still picture, and so open the whole gallery.
  if (showPair(id)) event.preventDefault();
  else if (location.hash === `#${id}`) reveal(id);
});
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
if (location.hash) reveal(location.hash.slice(1));

const contents = [...document.querySelectorAll("nav a")];
function markContents() {
  const isPassed = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 3;
  const current = contents.findLast(isPassed);
  for (const link of contents) link.ariaCurrent = link === current ? "true" : null;
  // On a phone the contents are one row, which is wider than the window.
  if (current) current.parentNode.scrollLeft = current.offsetLeft - innerWidth / 3;
}
addEventListener("scroll", markContents, { passive: true });
markContents();

// The style sheet does the same, in browsers that can style what is folded.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  openedForPrint.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));
