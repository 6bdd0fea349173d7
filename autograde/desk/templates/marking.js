// Marking one question. `shown` is the answer as the server has it, and `draft` what is on the page.
const COMMENT_KEYS = "qwertyuio";
const question = { ...$("#queue").dataset, tab: (sessionStorage.tab ??= Math.random().toString(36).slice(2)) };
const trail = [], onward = []; // the answers that Back, and then Next, return to
let shown = {}, draft = null, clashed = false, autosave;

// ---- The draft

const rounded = (number) => Math.round(number * 1e4) / 1e4;
const sum = () => shown.items.reduce((total, item) => total + (draft.ticked.includes(item.id) ? item.worth : 0), 0);
const total = () => (draft.ticked.length ? rounded(Math.min(Math.max(sum() + draft.adjustment, 0), shown.points)) : draft.mark);
const paragraphs = () => draft.comment.split("\n\n").map((text) => text.trim()).filter(Boolean);
const unsaved = () => draft !== null && !same(draft, shown.marking);
const same = (one, other) => JSON.stringify(drafted(one)) === JSON.stringify(drafted(other));

function drafted({ mark, extra_credit, comment, ticked, adjustment }) {
  if (!ticked.length) return { mark, extra_credit: extra_credit || null, comment, ticked: [], adjustment: 0 };
  return { mark: null, extra_credit: extra_credit || null, comment, ticked: [...ticked].sort(), adjustment };
}

// Returns a number, null for nothing, or the text itself, which the server will refuse.
function readNumber(text) {
  const typed = text.trim().replace(",", ".");
  if (!typed) return null;
  return Number.isFinite(Number(typed)) ? Number(typed) : typed;
}

function tick(n) {
  const id = shown.items[n]?.id;
  if (!id) return;
  const ticked = shown.items.map((item) => item.id).filter((each) => draft.ticked.includes(each) !== (each === id));
  Object.assign(draft, { ticked, mark: null, typed: null, typedOver: null, adjustment: ticked.length ? draft.adjustment : 0 });
}

function giveNothing() {
  Object.assign(draft, { mark: !draft.ticked.length && draft.mark === 0 ? null : 0, ticked: [], typed: null, typedOver: null, adjustment: 0 });
}

function typeMark(text) {
  draft.typedOver ??= draft.ticked; // so that the "." of ".5" doesn't lose the ticks
  const number = readNumber(text), ticked = draft.typedOver.filter((id) => shown.items.some((item) => item.id === id));
  if (ticked.length && typeof number === "number" && number >= 0 && number <= shown.points) {
    Object.assign(draft, { ticked, typed: text });
    draft.adjustment = rounded(number - sum());
  } else {
    Object.assign(draft, { ticked: [], typed: text, adjustment: 0, mark: number });
  }
}

function reuse(n) {
  const text = shown.comments[n], said = paragraphs();
  if (!text) return;
  const kept = said.includes(text) ? said.filter((other) => other !== text) : [...said, text];
  draft.comment = kept.map((paragraph) => `${paragraph}\n\n`).join(""); // what is typed next stands apart
}

// ---- Showing it

function choice(key, change, ...content) {
  const button = make("button", { onclick: () => edit(change) }, ...content);
  if (key) button.prepend(make("kbd", {}, key));
  return button;
}

// A button that is replaced while it is pressed gets no click, so they are kept where they can be.
function drawButtons(list, content, buttons, pressed) {
  if (list.drawn !== JSON.stringify(content)) list.replaceChildren(...buttons());
  list.drawn = JSON.stringify(content);
  pressed.forEach((state, n) => (list.children[n].ariaPressed = String(state)));
}

function draw() {
  if (!draft || moves.length) return;
  const { items, comments } = shown;
  drawButtons($("#items"), items, () => [
    ...items.map((item, n) => choice(n < 9 && n + 1, () => tick(n),
      make("span", { className: "grow prose", innerHTML: item.html }), make("b", {}, `${item.worth > 0 ? "+" : ""}${item.worth}`))),
    choice("0", giveNothing, make("span", { className: "grow" }, "No marks")),
  ], [...items.map((item) => draft.ticked.includes(item.id)), !draft.ticked.length && draft.mark === 0]);
  drawButtons($("#comments"), comments,
    () => comments.map((text, n) => choice(COMMENT_KEYS[n]?.toUpperCase(), () => reuse(n), make("span", {}, text))),
    comments.map((text) => paragraphs().includes(text)));
  $("#points").textContent = shown.points;
  fill($("#mark"), total());
  fill($("#extra"), draft.extra_credit);
  $("#extra").parentElement.hidden = !shown.marking.extra_credit && !draft.extra_credit && document.activeElement !== $("#extra");
  if ($("#comment").value !== draft.comment) $("#comment").value = draft.comment;
  $("#undo").hidden = !shown.canUndo;
  if (unsaved()) $("#saved").textContent = "Not saved yet";
  else if (shown.questioned) $("#saved").textContent = "To be confirmed";
  else $("#saved").textContent = total() === null ? "" : "Saved";
}

// "1," must stay as it is while "1,5" is being typed.
function fill(box, number) {
  if (readNumber(box.value) === number) return;
  box.value = number ?? "";
  if (document.activeElement === box) box.select(); // as M would have left it
}

// A comment keeps its key while the page is open, so that the hand can learn it.
function update(state) {
  Object.assign(shown, state, { comments: [...new Set([...(shown.comments ?? []), ...(state.comments ?? [])])] });
  if (state.html && state.html !== shown.drawn) $("#answer").innerHTML = shown.drawn = state.html;
  if (state.progress) $("#questions [aria-current] .figure").textContent = state.progress.join("/");
  if (state.total !== undefined) {
    Object.assign($("#queue progress"), { max: state.total || 1, value: state.total - state.left });
    $("#count").textContent = `${state.total - state.left} of ${state.total} marked`;
  }
  listAnswers();
}

async function listAnswers() {
  if (!$("#all-answers").open || moves.length > 1) return;
  const { html } = await post("answers", { ...question, share: $("#share").value }).catch(() => ({}));
  await untilClickEnds();
  if (html) $("#answers").innerHTML = html;
  for (const button of $$("#answers button")) button.ariaCurrent = String(button.dataset.grade === shown.grade);
  const current = $("#answers [aria-current=true]");
  if (current) $("#answers").scrollTop = current.offsetTop - $("#answers").clientHeight / 2;
}

// The browser keeps what is unsaved, through a reload or a crash.
function changed({ typing = false } = {}) {
  if (!draft) return;
  const version = clashed ? "clashed" : shown.version; // a reload must not settle a clash
  if (unsaved()) localStorage[`textcat draft ${shown.grade}`] = JSON.stringify({ ...question, draft, version, rubric: shown.rubric });
  else localStorage.removeItem(`textcat draft ${shown.grade}`);
  draw();
  clearTimeout(autosave);
  // A questioned mark is confirmed only by moving on, so that nothing in it is confirmed by a timer.
  if (!typing && !shown.questioned) autosave = setTimeout(() => moves.length || inTurn(() => clashed || save()), 1500);
}

// ---- Saving and moving

async function save({ confirm = false } = {}) {
  clearTimeout(autosave);
  if (clashed) throw new Stop();
  if (!unsaved() && !(draft && confirm && shown.questioned)) return;
  const sent = drafted(draft);
  const reply = await post("save", {
    ...question, ...sent, share: $("#share").value, grade: shown.grade, version: shown.version, rubric: shown.rubric,
    mark: total() ?? "", extra_credit: sent.extra_credit ?? "", ticked: sent.ticked.join(" "),
  });
  // Keys that were pressed meanwhile were meant for the rubric that is on the page.
  const { items, rubric } = shown, editedMeanwhile = !same(sent, draft);
  update(!reply.clash && editedMeanwhile ? { ...reply, items, rubric } : reply);
  if (reply.clash) return showClash(reply);
  // The server trims a comment, whose last space may be about to get another word.
  shown.marking = { ...reply.marking, comment: sent.comment };
  trouble(null);
  changed({ typing: !editedMeanwhile || isTyping() });
}

function described(mark, { extra_credit, comment, ticked }) {
  const said = [mark === null ? "no mark" : `${mark} of ${shown.points}`];
  const items = shown.items.flatMap((item, n) => (ticked.includes(item.id) ? [n + 1] : []));
  if (items.length) said[0] += ` (${items.length > 1 ? "items" : "item"} ${items.join(", ")})`;
  if (extra_credit) said.push(`${extra_credit} of extra credit`);
  return comment ? `${said.join(", ")}, and the comment: ${comment}` : `${said.join(", and ")}.`;
}

function showClash({ clash, marking }) {
  clashed = true;
  draft.ticked = draft.ticked.filter((id) => shown.items.some((item) => item.id === id));
  if (!draft.ticked.length) draft.adjustment = 0;
  if (draft.typed) typeMark(draft.typed); // a typed mark stays as it was typed, whatever the items are now worth
  const mine = () => described(total(), { ...draft, comment: "" });
  trouble(`Not saved. ${clash}\nIt now has ${described(marking.mark, marking)}\nYours would give ${mine()}`, {
    "Keep that": () => { clashed = false; draft = drafted(shown.marking); trouble(null); changed(); },
    "Save mine instead": () => { clashed = false; trouble(null); return save({ confirm: true }); },
  });
  throw new Stop();
}

async function open(which) {
  const reply = await post("show", { ...question, share: $("#share").value, all: $("#all").checked ? "yes" : "", ...which });
  const rubricSeen = shown.rubric;
  update(reply);
  trouble(null);
  $("#answer").dataset.grade = reply.grade;
  history.replaceState(null, "", `#${reply.grade}`);
  draft = reply.grade ? drafted(reply.marking) : null;
  if (!draft) return;
  $("#items").hidden = false; // the rubric may still be open, with text in it
  // Keys that came ahead of the answer were meant for the rubric that was on the page.
  if (rubricSeen && moves[0].edits.length) shown.rubric = rubricSeen;
  const kept = JSON.parse(localStorage[`textcat draft ${reply.grade}`] ?? "null");
  if (kept && !same(kept.draft, draft)) ({ draft, version: shown.version, rubric: shown.rubric } = kept);
}

function next() {
  const seen = !moves.length;
  closeUnusedRubric();
  move(async () => {
    if (draft && shown.questioned && !seen) throw new Stop("This answer has changed since it was marked. Look at it before you go on.");
    await save({ confirm: true });
    const after = shown.grade ?? "";
    await open({ after, grade: onward.at(-1) ?? "" });
    onward.pop();
    if (after) trail.push(after);
  });
}

function back() {
  closeUnusedRubric();
  move(async () => {
    await save();
    const from = shown.grade ?? "";
    await open(trail.length ? { grade: trail.at(-1) } : { after: from, back: "yes", all: "yes" });
    trail.pop();
    if (from && from !== shown.grade) onward.push(from);
  });
}

function jump(which) {
  closeUnusedRubric();
  move(async () => {
    await save();
    const from = shown.grade;
    await open(which);
    onward.length = 0;
    if (from && from !== shown.grade) trail.push(from);
  });
}

// ---- Keys and buttons

const isTyping = () => document.activeElement.matches("textarea, select, input:not([type=checkbox])");

$("#rubric").onsubmit = (event) => { event.preventDefault(); saveRubric(); };
$("#rubric").oninput = () => askAboutRubric(null);
$("#cancel").onclick = () => { closeRubric(); if (!clashed) trouble(null); $("#answer").focus(); };
$("#edit").onclick = () => draft && openRubric();
$("#undo").onclick = () => { const { rubric } = shown; move(() => undoRubric(0, rubric)); };
$("#next").onclick = next;
$("#back").onclick = back;
$("#names").onchange = ({ target }) => $("#answer").classList.toggle("named", target.checked);
$("#share").value = localStorage[`textcat share ${question.lesson}`] ?? "";
$("#share").onchange = $("#all").onchange = () => {
  localStorage[`textcat share ${question.lesson}`] = $("#share").value;
  jump({});
};
$("#all-answers").ontoggle = listAnswers;
$("#answers").onclick = ({ target }) => target.closest("button") && jump({ grade: target.closest("button").dataset.grade });
$("#comment").oninput = ({ target: { value } }) => {
  if (moves.length) moves.at(-1).comment = value;
  else edit(() => (draft.comment = value), { typing: true });
};
$("#mark").oninput = ({ target: { value } }) => edit(() => typeMark(value), { typing: true });
$("#extra").oninput = ({ target: { value } }) => edit(() => (draft.extra_credit = readNumber(value)), { typing: true });
$("#comment").onblur = $("#mark").onblur = $("#extra").onblur = () => moves.length || changed();

function actionOf(event) {
  const { key, target } = event, withControl = event.ctrlKey || event.metaKey;
  // Until the marker has seen what went wrong, no key is a shortcut, and what they type is kept.
  if (target.matches("#trouble, #rubric-question") && key.length === 1 && !withControl) keepUnused("");
  if (target.closest("#trouble")) return null;
  if (target.closest("#rubric")) {
    if (key === "Escape") return $("#cancel").onclick;
    return key === "Enter" && withControl ? saveRubric : null;
  }
  if (key === "Escape") return () => $("#answer").focus();
  if (key === "Enter" && (withControl || target.matches("#mark, #extra"))) return next;
  if (isTyping() || withControl || event.altKey) return null;
  // By its place too, as some keyboards need Shift for digits.
  const digit = event.code.match(/^Digit([0-9])$/)?.[1] ?? key.match(/^[0-9]$/)?.[0];
  if (digit) return () => edit(digit === "0" ? giveNothing : () => tick(digit - 1));
  const comment = [...COMMENT_KEYS].indexOf(key.toLowerCase());
  if (comment >= 0) return () => edit(() => reuse(comment));
  return {
    arrowright: next, arrowleft: back, a: $("#edit").onclick,
    c: () => $("#comment").focus(), m: () => { $("#mark").focus(); $("#mark").select(); },
  }[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const action = event.isComposing ? null : actionOf(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

setInterval(() => shown.grade && post("hold", { ...question, grade: shown.grade }).catch(() => {}), 60_000);
addEventListener("pagehide", () => post("hold", question, { keepalive: true }).catch(() => {}));
addEventListener("beforeunload", (event) => (unsaved() || moves.some(wasUsed)) && event.preventDefault());
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !unsaved() || clashed || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  move(async () => {
    await save();
    location.assign(link.href);
  });
});

// Work that was left unsaved comes first, as the queue may never offer its answer again.
function leftUnsaved() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith("textcat draft "));
  const ours = ({ lesson, part }) => lesson === question.lesson && part === question.part;
  return keys.find((key) => ours(JSON.parse(localStorage[key])))?.replace("textcat draft ", "") ?? "";
}
move(() => open({ grade: location.hash.slice(1) || leftUnsaved() }));
