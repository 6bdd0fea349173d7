// Keys come faster than answers. From the moment that a marker moves on, their keys are kept for
// the answer that is coming, and the boxes on the page are that answer's.
const moves = []; // those still under way, each with what was pressed and typed after it
let steps = Promise.resolve(), failures = 0;

// Ends a step for a reason that is no fault. With no message, the page shows the reason already.
class Stop extends Error {
  constructor(message = "", focus = null) {
    super(message);
    this.focus = focus;
  }
}

const wasUsed = (ahead) => ahead.edits.length > 0 || ahead.comment !== "";

// Changes the draft of the answer that the key was meant for.
function edit(change, options) {
  if (moves.length) {
    moves.at(-1).edits.push(change);
  } else if (draft) {
    change();
    changed(options);
  }
}

// Runs requests one after another. A failure drops those that were waiting.
function inTurn(step, retry = () => inTurn(step)) {
  const before = failures;
  steps = steps.then(() => before === failures && step()).catch((error) => {
    failures += 1;
    if (!(error instanceof Stop)) trouble(`${unsaved() ? "Not saved. " : ""}${error.message}`, { "Try again": retry });
    else if (error.message) trouble(error.message, { OK: () => trouble(null) });
    dropMoves(error.focus);
  });
}

// Runs a step that changes which answer, or which rubric, is on the page.
function move(step) {
  const ahead = { edits: [], comment: "" };
  moves.push(ahead);
  $("#said").replaceChildren();
  $("#answer").focus({ preventScroll: true });
  $("#panel").hidden = false;
  $(".marking").ariaBusy = "true";
  $("#comment").value = $("#mark").value = $("#extra").value = "";
  inTurn(async () => {
    await step();
    arrive(ahead);
  }, () => move(step));
}

function arrive(ahead) {
  if (!draft && (wasUsed(ahead) || (moves.length === 1 && $("#panel").contains(document.activeElement)))) {
    throw new Stop("There is no further answer.");
  }
  moves.shift();
  if (draft) {
    ahead.edits.forEach((change) => change());
    draft.comment += ahead.comment;
    changed({ typing: isTyping() });
  }
  if (moves.length) return;
  $(".marking").ariaBusy = "false";
  $("#panel").hidden = !draft;
  if (!draft && !isTyping()) $("#onward").focus({ preventScroll: true });
}

// The marker may still be typing. So their text stays in a box, and no key acts as a shortcut.
function dropMoves(focus) {
  const dropped = moves.splice(0), active = document.activeElement;
  const texts = dropped.map((ahead) => ahead.comment);
  const inRubric = active.matches("#rows *");
  if (inRubric && !draft) texts.push(active.value); // the editor goes with the last answer
  if (dropped.length && !(inRubric && draft)) {
    if (dropped.some(wasUsed) || inRubric || active === $("#comment")) keepUnused(texts.filter(Boolean).join("\n\n"));
    else (focus ?? $("#trouble")).focus();
  }
  $(".marking").ariaBusy = "false";
  $("#panel").hidden = !draft;
  changed({ typing: true });
}

function keepUnused(text) {
  const box = $("#unused textarea");
  box.value = [box.value, text].filter(Boolean).join("\n\n");
  $("#trouble").hidden = $("#unused").hidden = false;
  box.focus();
}

// Shows what went wrong, with a button for each choice. Unused text stays until it is dismissed.
function trouble(text, choices = {}) {
  const buttons = Object.entries(choices).map(([label, step]) => make("button", {
    onclick() {
      $("#answer").focus({ preventScroll: true });
      inTurn(step);
    },
  }, label));
  $("#problem").replaceChildren(make("p", { className: "typed" }, text ?? ""), make("div", { className: "line" }, ...buttons));
  $("#problem").hidden = !text;
  if (!text && !$("#unused textarea").value) $("#unused").hidden = true;
  $("#trouble").hidden = $("#problem").hidden && $("#unused").hidden;
}

$("#unused button").onclick = () => {
  $("#unused textarea").value = "";
  $("#unused").hidden = true;
  $("#trouble").hidden = $("#problem").hidden;
  $("#answer").focus({ preventScroll: true });
};
