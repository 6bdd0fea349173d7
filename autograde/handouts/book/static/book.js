// A box that scrolls sideways must take the focus, or a keyboard could not scroll it.
function letKeyboardsScroll() {
  for (const box of document.querySelectorAll(".bd-article :is(pre, .formula, .wide-table)")) {
    box.tabIndex = box.scrollWidth > box.clientWidth ? 0 : -1;
  }
}
addEventListener("load", letKeyboardsScroll);
addEventListener("resize", letKeyboardsScroll);
