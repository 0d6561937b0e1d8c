// Typing within a row: a wording, or a label. An editor closes at once, so that the next key is a command.
const MOST_CHOICES = 8;
// Half of a surrogate pair cannot be sent.
const typedIn = (input) => input.value.replace(/\p{Surrogate}/gu, "");

function openInput(row, value, name, parts, keys) {
  const input = make("input", { type: "text", className: "editor", dir: "auto", value, ariaLabel: name });
  const cancel = () => (row.isNew ? removeRow(row) : closeInput(row));
  input.onkeydown = (event) => {
    const action = !event.isComposing && { ...keys, Escape: cancel }[event.key];
    if (action) event.preventDefault();
    if (action) action();
  };
  Object.assign(row, { isEditing: true, look: null, problem: "" });
  row.replaceChildren(make("div", { className: "words" }, ...parts(input)),
    make("div", { className: "actions" }, button("Save", keys.Enter), button("Cancel", cancel)));
  goTo(row);
  input.focus();
  return input;
}

function closeInput(row) {
  row.isEditing = false;
  drawRow(row);
  goTo(row);
}

function openEditor(row, value = waitingFor(row)?.edited ?? row.data.to_edit, problem = "") {
  const hint = make("p", { className: problem ? "problem" : "facts" },
    problem || "Enter saves, and Escape cancels. An entity may be marked as [Oslo](city).");
  const input = openInput(row, value, "Paraphrase", (input) => [input, hint], {
    Enter() {
      const text = typedIn(input);
      if (!text.trim()) return Object.assign(hint, { className: "problem", textContent: "Type a text, or press Escape." });
      if (!row.isNew) {
        closeInput(row);
        return decide(row, { decision: "edit", edited: text }, true);
      }
      const twin = findRow(row.parentNode, text);
      if (twin) row.remove();
      else Object.assign(row, { isNew: false, data: { ...row.data, paraphrase: text, text, to_edit: text, parts: [{ text }] } });
      closeInput(twin ?? row);
      decide(twin ?? row, { decision: twin ? "keep" : "own" }, false);
    },
  });
}

function addOwn(row) {
  const section = row.parentNode;
  if (section.kind !== "utterance") return;
  const added = addRow(section, { utterance: section.firstChild.data.utterance, paraphrase: "", labels: [], to_edit: "" });
  openEditor(Object.assign(added, { isNew: true }));
}

const plainLabel = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ").trim();

// A new label comes last and must be picked, so that a slip of the finger cannot make one.
function labelsFor(typed, { suggested, new_label }) {
  const wanted = plainLabel(typed), words = wanted.split(" ");
  const rank = (name) => (plainLabel(name) === wanted ? 0 : name === suggested ? 1 : plainLabel(name).startsWith(wanted) ? 2 : 3);
  const known = standing.labels.filter((name) => words.every((word) => plainLabel(name).includes(word)))
    .sort((one, other) => rank(one) - rank(other)).slice(0, MOST_CHOICES).map((label) => ({ label }));
  const name = typed.trim() || new_label, isNew = name && !standing.labels.some((each) => plainLabel(each) === plainLabel(name));
  const created = isNew ? [{ label: name, isNew }] : [];
  return wanted ? [...known, ...created] : [...created, ...known];
}

function openLabels(row, goesOn) {
  const box = make("div", { className: "choices" });
  const hint = make("p", { className: "facts" }, "Type part of a label, or a new one. ↑ and ↓ pick, Enter saves, and Escape cancels.");
  let choices, place;
  const save = (choice) => {
    if (!choice) return Object.assign(hint, { className: "problem", textContent: "Pick a label with ↓ or the mouse." });
    closeInput(row);
    decide(row, { decision: "label", label: choice.label }, goesOn);
  };
  const pick = (next) => {
    place = next;
    [...box.children].forEach((element, at) => element.setAttribute("aria-selected", at === place));
  };
  const offer = () => {
    choices = labelsFor(typedIn(input), row.data);
    box.replaceChildren(...choices.map((each) => button(each.isNew ? `New label: ${each.label}` : each.label, () => save(each))));
    const isMeant = choices[0]?.isNew ? row.data.new_label : input.value.trim() || choices[0]?.label === row.data.suggested;
    pick(isMeant ? 0 : -1);
  };
  const input = openInput(row, "", "Another label", (input) => [markedText(row.data.parts), input, box, hint], {
    Enter: () => save(choices[place]),
    ArrowDown: () => pick(Math.min(place + 1, choices.length - 1)),
    ArrowUp: () => pick(Math.max(place - 1, 0)),
  });
  input.oninput = offer;
  offer();
}
