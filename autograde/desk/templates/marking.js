// Marking one question. `shown` is the answer as the server has it, and `draft` what is on the page.
const COMMENT_KEYS = "qwertyuio";
const question = { ...$("#queue").dataset, tab: (sessionStorage.tab ??= Math.random().toString(36).slice(2)) };
const trail = [];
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
  Object.assign(draft, { ticked, mark: null, typed: null, adjustment: ticked.length ? draft.adjustment : 0 });
}

function giveNothing() {
  Object.assign(draft, { mark: !draft.ticked.length && draft.mark === 0 ? null : 0, ticked: [], typed: null, adjustment: 0 });
}

function typeMark(text) {
  const number = readNumber(text), ticked = draft.ticked.filter((id) => shown.items.some((item) => item.id === id));
  if (ticked.length && typeof number === "number" && number >= 0 && number <= shown.points) {
    Object.assign(draft, { ticked, typed: text, adjustment: rounded(number - sum()) });
  } else {
    Object.assign(draft, { ticked: [], typed: text, adjustment: 0, mark: number });
  }
}

function reuse(n) {
  const text = shown.comments[n], said = paragraphs();
  if (text) draft.comment = (said.includes(text) ? said.filter((other) => other !== text) : [...said, text]).join("\n\n");
}

// ---- Showing it

function choice(key, pressed, change, ...content) {
  const button = make("button", { ariaPressed: String(pressed), onclick: () => edit(change) }, ...content);
  if (key) button.prepend(make("kbd", {}, key));
  return button;
}

function draw() {
  if (!draft || moves.length) return;
  const list = document.activeElement.closest("#items, #comments");
  const place = list && [...list.children].indexOf(document.activeElement);
  $("#items").replaceChildren(
    ...shown.items.map((item, n) => choice(n < 9 && n + 1, draft.ticked.includes(item.id), () => tick(n),
      make("span", { className: "grow prose", innerHTML: item.html }), make("b", {}, `${item.worth > 0 ? "+" : ""}${item.worth}`))),
    choice("0", !draft.ticked.length && draft.mark === 0, giveNothing, make("span", { className: "grow" }, "No marks")),
  );
  $("#comments").replaceChildren(...shown.comments.map((text, n) =>
    choice(COMMENT_KEYS[n]?.toUpperCase(), paragraphs().includes(text), () => reuse(n), make("span", {}, text))));
  list?.children[place]?.focus();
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
  if (readNumber(box.value) !== number) box.value = number ?? "";
}

// A comment keeps its key while the page is open, so that the hand can learn it.
function update(state) {
  Object.assign(shown, state, { comments: [...new Set([...(shown.comments ?? []), ...(state.comments ?? [])])] });
  if (state.html && state.html !== shown.drawn) $("#answer").innerHTML = shown.drawn = state.html;
  if (state.progress) $("#questions [aria-current] .figure").textContent = state.progress.join("/");
  listAnswers();
}

async function listAnswers() {
  if (!$("#all-answers").open) return;
  const { html } = await post("answers", { ...question, share: $("#share").value }).catch(() => ({}));
  if (html) $("#answers").innerHTML = html;
  for (const button of $$("#answers button")) button.ariaCurrent = String(button.dataset.grade === shown.grade);
}

// The browser keeps what is unsaved, through a reload or a crash.
function changed({ typing = false } = {}) {
  if (!draft) return;
  if (unsaved()) localStorage[`textcat draft ${shown.grade}`] = JSON.stringify({ draft, version: shown.version, rubric: shown.rubric });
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
    ...question, ...sent, grade: shown.grade, version: shown.version, rubric: shown.rubric,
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

function described(mark, { extra_credit, comment }) {
  const said = [mark === null ? "no mark" : `${mark} of ${shown.points}`];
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
  Object.assign($("#queue progress"), { max: reply.total || 1, value: reply.total - reply.left });
  $("#count").textContent = `${reply.total - reply.left} of ${reply.total} marked`;
  history.replaceState(null, "", `#${reply.grade}`);
  draft = reply.grade ? drafted(reply.marking) : null;
  if (!draft) return;
  // Keys that came ahead of the answer were meant for the rubric that was on the page.
  if (rubricSeen && moves[0].edits.length) shown.rubric = rubricSeen;
  const kept = JSON.parse(localStorage[`textcat draft ${reply.grade}`] ?? "null");
  if (kept && !same(kept.draft, draft)) ({ draft, version: shown.version, rubric: shown.rubric } = kept);
}

function next() {
  const seen = !moves.length;
  move(async () => {
    if (draft && shown.questioned && !seen) throw new Stop("This answer has changed since it was marked. Look at it before you go on.");
    await save({ confirm: true });
    const after = shown.grade ?? "";
    await open({ after });
    if (after) trail.push(after);
  });
}

function back() {
  move(async () => {
    await save();
    await open(trail.length ? { grade: trail.at(-1) } : { after: shown.grade ?? "", back: "yes", all: "yes" });
    trail.pop();
  });
}

function jump(which) {
  move(async () => {
    await save();
    const from = shown.grade;
    await open(which);
    if (from && from !== shown.grade) trail.push(from);
  });
}

// ---- The rubric

let agreed = 0; // how many marks the marker has been told that the open rubric would change

function editRubric(editing) {
  $("#rubric").hidden = !editing;
  $("#items").hidden = editing;
  askAboutRubric(null);
  if (!editing) return;
  $("#rubric").dataset.seen = shown.rubric;
  $("#rows").replaceChildren(...[...shown.items, { id: "", text: "", worth: "" }].map(({ id, text, worth }) => make("div", {},
    make("input", { type: "hidden", name: "id", value: id }),
    make("textarea", { name: "text", value: text, rows: 2, maxLength: 2000, ariaLabel: id ? "Item" : "New item", placeholder: id ? "Removed" : "A new item" }),
    make("input", { name: "worth", value: worth, ariaLabel: id ? "Its worth" : "The new item's worth", placeholder: "worth" }))));
  $("#rows div:last-child textarea").focus();
}

function askAboutRubric(question, count = 0) {
  agreed = count;
  $("#rubric-question").textContent = question ?? "";
  $("#rubric-question").hidden = !question;
  $("#rubric .main").textContent = count ? `Save, and change ${count === 1 ? "1 mark" : `${count} marks`}` : "Save the rubric";
}

function saveRubric() {
  const fields = new FormData($("#rubric"));
  fields.set("agreed", agreed);
  move(async () => {
    fields.set("rubric", $("#rubric").dataset.seen);
    const reply = await changeRubric(fields);
    if (reply.ask) {
      askAboutRubric(`${reply.ask} You can undo it afterwards.`, reply.count);
      throw new Stop("", $("#rubric .main"));
    }
    if (reply.clash) {
      $("#rubric").dataset.seen = reply.rubric;
      const theirs = reply.items.map((item) => `${item.worth}: ${item.text}`).join("\n");
      throw new Stop(`Not saved. ${reply.clash} It now reads:\n${theirs}\nSave again to replace that with yours.`);
    }
    editRubric(false);
    tellOfRubric("The rubric is saved.", reply);
  });
}

async function undoRubric(count, rubric) {
  const fields = new FormData();
  for (const [name, value] of Object.entries({ undo: "yes", agreed: count, rubric })) fields.set(name, value);
  const reply = await changeRubric(fields);
  if (reply.clash) throw new Stop(`Nothing was undone. ${reply.clash}`);
  if (reply.ask) {
    trouble(reply.ask, { "Undo the change": () => move(() => undoRubric(reply.count, rubric)), Cancel: () => trouble(null) });
    throw new Stop();
  }
  editRubric(false);
  tellOfRubric("The rubric is as it was before.", reply);
}

async function changeRubric(fields) {
  if (!shown.questioned) await save();
  for (const [name, value] of Object.entries({ ...question, grade: shown.grade })) fields.set(name, value);
  const reply = await post("save_rubric", fields), { version } = shown, mine = unsaved();
  // A draft that is still unsaved keeps the version that it was made from.
  update(mine ? { ...reply, version } : reply);
  if (!mine) draft = drafted(reply.marking);
  return reply;
}

function tellOfRubric(done, { changed: count }) {
  trouble(null);
  $("#said").replaceChildren(make("p", {}, `${done} ${count} ${count === 1 ? "mark" : "marks"} changed.`));
}

// ---- Keys and buttons

const isTyping = () => document.activeElement.matches("textarea, select, input:not([type=checkbox])");

$("#rubric").onsubmit = (event) => { event.preventDefault(); saveRubric(); };
$("#rubric").oninput = () => askAboutRubric(null);
$("#cancel").onclick = () => { editRubric(false); $("#answer").focus(); };
$("#edit").onclick = () => draft && editRubric(true);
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
  if (target.closest("#trouble")) return null; // keys wait until the marker has seen what went wrong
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
move(() => open({ grade: location.hash.slice(1) }));
