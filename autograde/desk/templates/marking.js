// Marking one question. `shown` is the answer as the server has it, and `draft` what is on the page.
const COMMENT_KEYS = "qwertyuio";
const question = { ...$("#queue").dataset, tab: (sessionStorage.tab ??= Math.random().toString(36).slice(2)) };
const trail = [];
let shown = {}, draft = null, clashed = false, autosave, steps = Promise.resolve(), failures = 0;

// Keys can come faster than answers, so each waits for the last. A failure drops those that waited.
function inTurn(step) {
  const before = failures;
  steps = steps.then(() => before === failures && step()).catch((error) => {
    failures += 1;
    if (!clashed) trouble(`${draft && unsaved() ? "Not saved. " : ""}${error.message}`, { "Try again": step });
  });
}

function trouble(text, choices = {}) {
  const buttons = Object.entries(choices).map(([label, step]) => make("button", { onclick: () => inTurn(step) }, label));
  $("#trouble").replaceChildren(make("p", { className: "typed" }, text ?? ""), make("div", { className: "line" }, ...buttons));
  $("#trouble").hidden = !text;
}

const drafted = ({ mark, comment, ticked, adjustment }) => ({ mark: ticked.length ? null : mark, comment, ticked: [...ticked].sort(), adjustment });
const unsaved = () => JSON.stringify(drafted(draft)) !== JSON.stringify(drafted(shown.marking));
const sum = () => shown.items.reduce((total, item) => total + draft.ticked.includes(item.id) * item.worth, 0);
const rounded = (number) => Math.round(number * 1e4) / 1e4;
const total = () => (draft.ticked.length ? rounded(Math.min(Math.max(sum() + draft.adjustment, 0), shown.points)) : draft.mark);
const paragraphs = () => draft.comment.split("\n\n").map((text) => text.trim()).filter(Boolean);

function choice(key, pressed, action, ...content) {
  const button = make("button", { ariaPressed: String(pressed), onclick: () => inTurn(action) }, ...content);
  if (key) button.prepend(make("kbd", {}, key));
  return button;
}

function draw() {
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
  if (document.activeElement !== $("#mark")) $("#mark").value = total() ?? "";
  if ($("#comment").value !== draft.comment) $("#comment").value = draft.comment;
  $("#saved").textContent = unsaved() ? "Not saved yet" : total() === null ? "" : "Saved";
}

// The browser keeps what is unsaved, through a reload or a crash.
function changed({ typing = false } = {}) {
  if (unsaved()) localStorage[`textcat ${shown.grade}`] = JSON.stringify({ draft, version: shown.version });
  else localStorage.removeItem(`textcat ${shown.grade}`);
  draw();
  clearTimeout(autosave);
  if (!typing) autosave = setTimeout(() => inTurn(() => clashed || save()), 1500);
}

function tick(n) {
  const id = draft && shown.items[n]?.id;
  if (!id) return;
  const ticked = draft.ticked.includes(id) ? draft.ticked.filter((other) => other !== id) : [...draft.ticked, id];
  Object.assign(draft, { ticked, mark: null, adjustment: ticked.length ? draft.adjustment : 0 });
  changed();
}

function giveNothing() {
  if (!draft) return;
  Object.assign(draft, { mark: !draft.ticked.length && draft.mark === 0 ? null : 0, ticked: [], adjustment: 0 });
  changed();
}

function reuse(n) {
  const text = draft && shown.comments[n];
  if (!text) return;
  const said = paragraphs();
  draft.comment = (said.includes(text) ? said.filter((other) => other !== text) : [...said, text]).join("\n\n");
  changed();
}

// A comment keeps its key while the page is open, so that the hand can learn it.
function update(state) {
  const known = shown.comments ?? [];
  Object.assign(shown, state, { comments: [...new Set([...known, ...(state.comments ?? [])])] });
}

async function save({ confirm = false } = {}) {
  clearTimeout(autosave);
  if (clashed) throw new Error();
  if (!draft || !(unsaved() || (confirm && shown.questioned))) return;
  const sent = structuredClone(draft);
  const reply = await post("save", {
    ...question, ...sent, grade: shown.grade, version: shown.version, mark: sent.mark ?? "", ticked: sent.ticked.join(" "),
  });
  update(reply);
  if (reply.clash) return showClash(reply);
  if (JSON.stringify(sent) === JSON.stringify(draft) && !document.activeElement.matches("#mark, #comment")) draft = drafted(reply.marking);
  if (JSON.stringify(sent) === JSON.stringify(draft)) shown.marking = { ...reply.marking, ...sent };
  trouble(null);
  changed({ typing: true });
}

function showClash({ clash, marking, html }) {
  clashed = true;
  $("#answer").innerHTML = html;
  draft.ticked = draft.ticked.filter((id) => shown.items.some((item) => item.id === id));
  draw();
  const theirs = `It now has ${marking.mark === null ? "no mark" : `${marking.mark} of ${shown.points}`}`;
  trouble(`Not saved. ${clash}\n${theirs}${marking.comment ? `, and the comment: ${marking.comment}` : "."}`, {
    "Keep that": () => { clashed = false; draft = drafted(shown.marking); trouble(null); changed(); $("#answer").focus(); },
    "Save mine instead": async () => { clashed = false; trouble(null); await save(); $("#answer").focus(); },
  });
  $("#trouble button").focus();
  throw new Error();
}

async function open(which) {
  const reply = await post("show", { ...question, share: $("#share").value, all: $("#all").checked ? "yes" : "", ...which });
  update(reply);
  trouble(null);
  editRubric(false);
  $("#answer").innerHTML = reply.html;
  $("#answer").dataset.grade = reply.grade;
  $("#panel").hidden = !reply.grade;
  Object.assign($("#queue progress"), { max: reply.total || 1, value: reply.total - reply.left });
  $("#count").textContent = `${reply.total - reply.left} of ${reply.total} marked`;
  history.replaceState(null, "", `#${reply.grade}`);
  ($("#onward") ?? $("#answer")).focus({ preventScroll: true });
  draft = reply.grade ? drafted(reply.marking) : null;
  if (!draft) return;
  const kept = JSON.parse(localStorage[`textcat ${reply.grade}`] ?? "null");
  if (kept && JSON.stringify(drafted(kept.draft)) !== JSON.stringify(draft)) ({ draft, version: shown.version } = kept);
  changed();
}

async function next() {
  await save({ confirm: true });
  const after = shown.grade ?? "";
  await open({ after });
  if (after) trail.push(after);
}

async function back() {
  await save();
  await open(trail.length ? { grade: trail.at(-1) } : { after: shown.grade ?? "", back: "yes", all: "yes" });
  trail.pop();
}

function editRubric(editing) {
  $("#rubric").hidden = !editing;
  $("#items").hidden = editing;
  if (!editing) return;
  $("#rubric").dataset.seen = shown.rubric;
  $("#rows").replaceChildren(...[...shown.items, { id: "", text: "", worth: "" }].map(({ id, text, worth }) => make("div", {},
    make("input", { type: "hidden", name: "id", value: id }),
    make("textarea", { name: "text", value: text, rows: 2, ariaLabel: id ? "Item" : "New item", placeholder: "A new item" }),
    make("input", { name: "worth", value: worth, ariaLabel: id ? "Its worth" : "The new item's worth", placeholder: "worth" }))));
  $("#rows div:last-child textarea").focus();
}

async function saveRubric() {
  const fields = new FormData($("#rubric"));
  for (const [name, value] of Object.entries({ ...question, grade: shown.grade, rubric: $("#rubric").dataset.seen })) fields.append(name, value);
  const { items, rubric, changed: count, clash } = await post("save_rubric", fields);
  update({ items, rubric });
  if (clash) {
    $("#rubric").dataset.seen = rubric;
    return trouble(`Not saved. ${clash} It now reads:\n${items.map((item) => `${item.worth}: ${item.text}`).join("\n")}\nSave again to replace that with yours.`);
  }
  draft.ticked = draft.ticked.filter((id) => items.some((item) => item.id === id));
  editRubric(false);
  trouble(null);
  draw();
  $("#saved").textContent = `The rubric is saved. ${count} ${count === 1 ? "mark" : "marks"} changed.`;
  $("#answer").focus();
}

$("#rubric").onsubmit = (event) => { event.preventDefault(); inTurn(saveRubric); };
$("#cancel").onclick = () => { editRubric(false); $("#answer").focus(); };
$("#edit").onclick = () => draft && editRubric(true);
$("#next").onclick = () => inTurn(next);
$("#back").onclick = () => inTurn(back);
$("#names").onchange = ({ target }) => $("#answer").classList.toggle("named", target.checked);
$("#share").value = localStorage[`textcat share ${question.lesson}`] ?? "";
$("#share").onchange = $("#all").onchange = () => inTurn(async () => {
  localStorage[`textcat share ${question.lesson}`] = $("#share").value;
  await save();
  await open({});
});
$("#comment").oninput = ({ target }) => { draft.comment = target.value; changed({ typing: true }); };
$("#comment").onchange = $("#mark").onchange = () => draft && changed();
$("#mark").oninput = ({ target }) => {
  const typed = target.value.trim().replace(",", "."), number = Number(typed);
  if (typed && draft.ticked.length && number >= 0 && number <= shown.points) draft.adjustment = rounded(number - sum());
  else Object.assign(draft, { ticked: [], adjustment: 0, mark: !typed ? null : Number.isNaN(number) ? typed : number });
  changed({ typing: true });
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event, typing = target.matches("textarea, select, input:not([type=checkbox])");
  const number = /^Digit[0-9]$/.test(event.code) ? Number(event.code.at(-1)) : /^[0-9]$/.test(key) ? Number(key) : null;
  let act;
  if (key === "Escape") act = target.closest("#rubric") ? $("#cancel").onclick : () => $("#answer").focus();
  else if (target.closest("#rubric")) act = key === "Enter" && (event.ctrlKey || event.metaKey) && (() => inTurn(saveRubric));
  else if (key === "Enter" && (event.ctrlKey || event.metaKey || target === $("#mark"))) act = () => { $("#answer").focus(); inTurn(next); };
  else if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  else if (number !== null) act = () => inTurn(number ? () => tick(number - 1) : giveNothing);
  else if (key.length === 1 && COMMENT_KEYS.includes(key.toLowerCase())) act = () => inTurn(() => reuse(COMMENT_KEYS.indexOf(key.toLowerCase())));
  else act = {
    arrowright: $("#next").onclick, arrowleft: $("#back").onclick, a: $("#edit").onclick,
    c: () => $("#comment").focus(), m: () => { $("#mark").focus(); $("#mark").select(); },
  }[key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat) act();
});

setInterval(() => shown.grade && post("hold", { ...question, grade: shown.grade }).catch(() => {}), 60_000);
addEventListener("pagehide", () => post("hold", question, { keepalive: true }).catch(() => {}));
addEventListener("beforeunload", (event) => draft && unsaved() && event.preventDefault());
inTurn(() => open({ grade: location.hash.slice(1) }));
