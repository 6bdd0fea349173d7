// A box that scrolls sideways must take the focus, or a keyboard could not scroll it.
function markBoxesThatScroll() {
  const boxes = ".bd-article :is(pre, .formula, .long-formula, .wide-table)";
  for (const box of document.querySelectorAll(boxes)) {
    box.tabIndex = box.scrollWidth > box.clientWidth + 1 ? 0 : -1;
  }
}
addEventListener("load", () => document.fonts.ready.then(markBoxesThatScroll));
addEventListener("resize", markBoxesThatScroll);

// The dark theme's pale letters can't be read on paper.
addEventListener("beforeprint", () => {
  const settings = document.documentElement.dataset;
  const theme = settings.theme;
  settings.theme = "light";
  addEventListener("afterprint", () => (settings.theme = theme), { once: true });
});
