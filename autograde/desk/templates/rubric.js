// The editor of a question's rubric. It is part of the marking page.
let agreed = 0; // how many marks the marker has been told that the open rubric would change
let saves = 0; // a row belongs to the first save that is asked for after the row was added

function rubricRow({ id, text, worth }, save) {
  return make("div", { save },
    make("input", { type: "hidden", name: "id", value: id }),
    make("textarea", { name: "text", value: text, rows: 2, maxLength: 2000, ariaLabel: id ? "Item" : "New item", placeholder: id ? "Removed" : "A new item" }),
    make("input", { name: "worth", value: worth, ariaLabel: id ? "Its worth" : "The new item's worth", placeholder: "worth" }));
}

// Opens the editor, or keeps what is in it, and goes to an empty row.
function openRubric() {
  if ($("#rubric").hidden) {
    $("#rubric").dataset.seen = shown.rubric;
    $("#rows").replaceChildren(...shown.items.map((item) => rubricRow(item, 0)));
    edited.delete($("#rubric"));
    askAboutRubric(null);
  }
  $("#rubric").hidden = false;
  $("#items").hidden = true;
  const last = $("#rows").lastChild;
  if (last.save < saves || last.querySelector("[name=id]").value || last.querySelector("textarea").value) {
    $("#rows").append(rubricRow({ id: "", text: "", worth: "" }, saves));
  }
  $("#rows div:last-child textarea").focus();
}

function closeRubric() {
  $("#rubric").hidden = true;
  $("#items").hidden = false;
}

function closeUnusedRubric() {
  if (!edited.has($("#rubric"))) closeRubric();
}

function askAboutRubric(question, count = 0) {
  agreed = count;
  $("#rubric-question").textContent = question ?? "";
  $("#rubric-question").hidden = !question;
  $("#rubric .main").textContent = count ? `Save, and change ${count === 1 ? "1 mark" : `${count} marks`}` : "Save the rubric";
}

function saveRubric() {
  const thisSave = saves, count = agreed;
  saves += 1;
  move(async () => {
    const rows = $$("#rows div").filter((row) => row.save <= thisSave), fields = new FormData();
    for (const field of rows.flatMap((row) => [...row.children])) fields.append(field.name, field.value);
    fields.set("agreed", count);
    fields.set("rubric", $("#rubric").dataset.seen);
    const reply = await changeRubric(fields);
    if (reply.ask) {
      askAboutRubric(`${reply.ask} You can undo it afterwards.`, reply.count);
      throw new Stop("", $("#rubric-question"));
    }
    if (reply.clash) {
      $("#rubric").dataset.seen = reply.rubric;
      const theirs = reply.items.map((item) => `${item.worth}: ${item.text}`).join("\n");
      throw new Stop(`Not saved. ${reply.clash} It now reads:\n${theirs}\nSave again to replace that with yours.`);
    }
    // The marker may be typing a further item by now.
    $("#rubric").dataset.seen = reply.rubric;
    rows.forEach((row) => row.remove());
    if (!$("#rows").children.length) closeRubric();
    $("#rows").prepend(...reply.items.map((item) => rubricRow(item, 0)));
    askAboutRubric(null);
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
  closeUnusedRubric();
  tellOfRubric("The rubric is as it was before.", reply);
}

async function changeRubric(fields) {
  if (!shown.questioned) await save();
  for (const [name, value] of Object.entries({ ...question, share: $("#share").value, grade: shown.grade })) fields.set(name, value);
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
