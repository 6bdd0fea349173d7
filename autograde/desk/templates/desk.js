"use strict";
const $ = (selector) => document.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// The cookie is renewed by a log-in in another tab, and the page's own copy is not.
const xsrf = () => ({ "X-XSRFToken": document.cookie.match(/(?:^|; )_xsrf=([^;]*)/)?.[1] ?? document.body.dataset.xsrf });

// Returns the server's answer, or throws an error whose message says what to do.
async function post(action, fields, options = {}) {
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  let response;
  try {
    response = await fetch(`${document.body.dataset.desk}/${action}`, { method: "POST", body, headers: xsrf(), ...options });
  } catch {
    throw new Error("The server doesn't answer. What you typed is still here: try again when it is back.");
  }
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (response.status === 403) throw new Error("You are logged out. Log in from another tab, then try again here.");
  const message = reply?.error ?? `The server could not do that (${response.status}). What you typed is still here.`;
  throw Object.assign(new Error(message), { reply });
}

// ---- Forms

const chosenFiles = (within) => $$("input[type=file]", within).flatMap((input) => [...input.files]);
const edited = new WeakSet(); // forms that hold something which has not been sent
const hasChoices = new WeakSet(); // those in which that is more than a file
document.addEventListener("input", ({ target: { form, type } }) => {
  if (form) edited.add(form);
  if (form && type !== "file") hasChoices.add(form);
});
// Keep the form from the moment that its file dialog opens. If it were redrawn, the file would be lost.
document.addEventListener("click", ({ target: { form, type } }) => type === "file" && edited.add(form));
const sending = new WeakSet(); // forms that wait for the server's answer

function showInForm(form, text, choices = {}) {
  const buttons = Object.entries(choices).map(([label, onclick]) => make("button", { type: "button", onclick }, label));
  form.append(make("div", { className: "why", role: "alert" }, make("p", { className: "typed" }, text), make("div", { className: "line" }, ...buttons)));
  form.lastChild.scrollIntoView({ block: "nearest" });
}

// `answers` holds the fields of the buttons that were pressed in reply to questions.
async function send(form, submitter, answers = {}) {
  form.querySelector("[role=alert]")?.remove();
  const fields = new FormData(form, submitter);
  for (const [name, value] of Object.entries(answers)) fields.set(name, value);
  const again = (choices) => Object.fromEntries(Object.entries(choices).map(
    ([label, more]) => [label, () => send(form, submitter, { ...answers, ...more })]));
  const cancel = { Cancel: () => form.querySelector("[role=alert]").remove() };

  const unused = chosenFiles(form.closest("section, details.card") ?? form).find((file) => !chosenFiles(form).includes(file));
  if (unused && !answers.without) {
    return showInForm(form, `You chose ${unused.name}, which this button does not use.`, { ...again({ "Go on without it": { without: "yes" } }), ...cancel });
  }
  if (form.dataset.ask && !answers.sure) {
    return showInForm(form, form.dataset.ask, { ...again({ [form.dataset.yes]: { sure: "yes" } }), ...cancel });
  }

  const buttons = $$("button", form);
  buttons.forEach((button) => (button.disabled = true));
  try {
    sending.add(form);
    const reply = await post(form.dataset.action, fields).finally(() => sending.delete(form));
    if (reply.question) showInForm(form, reply.question, { ...again(reply.choices), ...cancel });
    else await afterSaving(form, reply);
  } catch (error) {
    const choices = error.reply?.stale ? again(error.reply.choices) : {};
    if (error.reply?.stale && edited.has(form) && !Object.keys(choices).length) {
      choices["Show it, and keep what I typed"] = () => {
        form.querySelector("[role=alert]").remove();
        renew(null, versionOf(form));
      };
    }
    if (error.reply?.stale) choices["Drop mine, and show it"] = () => { edited.delete(form); renew(form); };
    showInForm(form, `Not saved. ${error.message}`, choices);
  }
  buttons.forEach((button) => (button.disabled = false));
}

async function afterSaving(form, reply) {
  // A job may fail, or be run again with one thing changed, so its choices stay.
  if (!reply.started || !hasChoices.has(form)) edited.delete(form);
  if (form.dataset.then) return location.assign(form.dataset.then);
  if (reply.started) {
    $$("input[type=file]", form).forEach((input) => (input.value = ""));
    $("#said").replaceChildren();
    await followJobs();
    return $("#jobs").scrollIntoView({ block: "nearest" });
  }
  // Two dates can be equal, and so have one version, without being the same fact.
  await renew(form, form.dataset.action === "set_date" ? null : versionOf(form)).catch(() => location.reload());
  $("#said").replaceChildren(...(reply.said ?? []).map((text) => make("p", { className: "typed" }, text)));
  if ($("[data-active]")) followJobs();
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.action) return;
  event.preventDefault();
  send(event.target, event.submitter);
});
// The second click of a double click could land on the next student's button.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("form[data-action] button") && event.preventDefault());
addEventListener("beforeunload", (event) => chosenFiles(document).length && event.preventDefault());

// ---- Showing the page as it is now, without a reload, which would lose what is typed or chosen

const opened = new Map(); // whether each section that the person has opened or closed is open
document.addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details?.id) opened.set(details.id, !details.open);
});

function purpose(form) {
  const about = $$("input[type=hidden]:not([name=seen], [name=version], [name=zone])", form).map((input) => input.value);
  return JSON.stringify([form.dataset.action, about, $$("[name]:not(button)", form).map((field) => field.name)]);
}

// A click is lost if its target is replaced while it is held down. The wait has a limit, because a
// browser may not notice that the mouse button came up.
async function untilClickEnds() {
  for (let waited = 0; waited < 3000 && $("main :is(a, button, input, label, summary):active"); waited += 50) {
    await new Promise((done) => setTimeout(done, 50));
  }
}

function keepOpened(within) {
  for (const details of $$("details[id]", within)) details.open = opened.get(details.id) ?? details.open;
}

const versionField = (form) => form.querySelector("[name=seen], [name=version]");
const versionOf = (form) => versionField(form)?.value;

// A form that is kept still says what it was made from, unless that is `outdated`: a version whose
// change this person has made or has been told of.
let renewals = 0;
async function renew(sent, outdated) {
  const turn = (renewals += 1);
  const response = await fetch(location.href, { headers: xsrf() });
  const page = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (!response.ok || !page) throw new Error();
  await untilClickEnds();
  if (turn !== renewals) return;
  const focused = document.activeElement, typing = focused.matches("input, select, textarea") && focused.form;
  const inUse = (form) => edited.has(form) || form === typing || sending.has(form) || form.querySelector("[role=alert]");
  for (const form of $$("main form").filter((each) => each !== sent && inUse(each))) {
    const fresh = $$("form", page).find((other) => purpose(other) === purpose(form));
    if (!fresh) continue;
    if (outdated && versionOf(form) === outdated) versionField(form).value = versionOf(fresh);
    fresh.replaceWith(form);
    for (let around = form.closest("details"); around; around = around.parentElement?.closest("details")) around.open = true;
  }
  keepOpened(page);
  $("main").replaceWith(page);
  if (focused.isConnected) focused.focus({ preventScroll: true });
}

let nextLook;
async function followJobs() {
  clearTimeout(nextLook);
  try {
    const { html } = await post("jobs", { ...$("#jobs").dataset });
    if (html.includes(" data-active>")) {
      await untilClickEnds();
      $("#jobs").innerHTML = html;
      keepOpened($("#jobs"));
    } else {
      await renew();
    }
    if (!$("[data-active]")) return;
  } catch {
    $("#jobs").querySelector("[role=alert]") ??
      $("#jobs").append(make("p", { className: "why", role: "alert" }, "The server doesn't answer. Trying again."));
  }
  clearTimeout(nextLook);
  nextLook = setTimeout(followJobs, 250);
}
if ($("[data-active]")) followJobs();

function openNamed() {
  const named = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!(named instanceof HTMLDetailsElement)) return;
  named.open = true;
  opened.set(named.id, true);
}
openNamed();
addEventListener("hashchange", openNamed);

// ---- Small things

$("#marker")?.addEventListener("input", (event) => {
  document.cookie = `textcat-marker=${encodeURIComponent(event.target.value)}; path=/; max-age=31536000; samesite=strict`;
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.filter) {
    for (const row of $$(target.dataset.filter)) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(target.value.trim().toLowerCase());
    }
  }
  // A number that is typed beside a choice means that choice.
  if (target.dataset.chooses) $(target.dataset.chooses).checked = true;
  if ("all" in target.dataset) $$("[name=lessons]", target.form).forEach((box) => (box.checked = target.checked));
});
document.addEventListener("pointerdown", ({ target }) => target.closest("#said") || $("#said").replaceChildren());
