// What keys and buttons do.
const DEEDS = {
  keep: "keeping", reject: "rejecting", edit: "editing", own: "adding", undo: "clearing",
  label: "relabelling", out_of_scope: "calling out of scope",
};
// The row that keys act on. It stays so while a button or a filter has the focus.
let current = null;
// Where to go once it has been drawn: a card's row, or with no card the best place to start.
let wanted = {};

function say(text, isError = false) {
  Object.assign(byId("message"), { textContent: text, className: isError ? "error" : "" });
}

const quoted = (text) => `“\u2068${text.length > 80 ? `${text.slice(0, 80)}…` : text}\u2069”`;
const isTyping = () => document.activeElement.matches("select, input[type=search], .editor");

function goTo(row, { scrolls = true, takesFocus = true } = {}) {
  if (!row) return;
  current?.classList.remove("current");
  [current, wanted] = [row, null];
  row.classList.add("current");
  if (takesFocus) (row.querySelector(".editor") ?? row).focus({ preventScroll: true });
  if (scrolls) row.scrollIntoView({ block: "nearest" });
}

// Deciding passes over an original, unless there is something to decide about it.
const needsAnswer = (row) => !isHead(row) || Boolean(row.data.suggested) || row.matches(":only-child");

function neighbour(row, step, accepts = () => true) {
  const way = step > 0 ? "nextElementSibling" : "previousElementSibling";
  for (let section = row.parentNode, rows = rowsOf(section); section; section = section[way], rows = section ? rowsOf(section) : []) {
    if (step < 0) rows.reverse();
    const found = rows.slice(rows.indexOf(row) + 1).find(accepts);
    if (found || !rows.length) return found;
  }
}

function move(row, step, accepts) {
  goTo(neighbour(row, step, accepts));
  if (!current.parentNode.nextElementSibling?.nextElementSibling?.firstChild) sync();
}

function jump(row, step) {
  const section = row.parentNode[step > 0 ? "nextElementSibling" : "previousElementSibling"];
  if (section) goTo(rowsOf(section).find(needsAnswer));
  sync();
}

function removeRow(row) {
  if (row === current) goTo(row.previousElementSibling, { takesFocus: !isTyping() || row.contains(document.activeElement) });
  row.remove();
}

function findPlace() {
  const section = wanted && (wanted.card ? sections.get(wanted.card) : list.firstChild);
  if (!section?.firstChild || section.version !== version) return;
  const rows = rowsOf(section), query = form.search.value.trim().toLowerCase();
  const matches = rows.filter((row) => row.data.is_match);
  const best = matches.find((row) => row.data.text.toLowerCase() === query) ?? matches.find((row) => !isHead(row)) ?? matches[0];
  const row = wanted.card ? findRow(section, wanted.paraphrase) : best ?? rows.find(needsAnswer);
  goTo(row ?? rows[0], { takesFocus: !isTyping(), scrolls: Boolean(wanted.card || best) });
}

// Shows a row and goes to it, though the filters may hide it.
function reveal({ card, paraphrase }) {
  if (!sections.has(card)) list.prepend(addSection(card));
  const section = sections.get(card), row = listed === listing && findRow(section, paraphrase);
  if (row) return goTo(row, { takesFocus: !isTyping() });
  Object.assign(section, { version: "", pinned: [...section.pinned, paraphrase] });
  leave({ card, paraphrase });
}

function leave(place) {
  current?.classList.remove("current");
  [current, wanted] = [null, place];
}

// A key moves on to the next row. A click does not, so that nothing moves under the pointer.
function choose(row, decision, goesOn = true) {
  if (row.isEditing) return;
  goTo(row, { scrolls: goesOn });
  const choices = choicesFor(row), isDecided = row.data.decision || waitingFor(row);
  if (decision === "undo") return isDecided && Object.keys(choices).length ? decide(row, { decision }, false) : say("This row has no decision to clear.");
  if (!(decision in choices)) {
    return say(isHead(row) && row.data.utterance ? "This is your own utterance. Press ↓ for the rows under it." : "Give it a label first.");
  }
  if (decision === "edit") openEditor(row);
  else if (decision === "label") openLabels(row, goesOn);
  else decide(row, { decision }, goesOn);
}

function decide(row, answer, goesOn) {
  if (lostContact) return say("That was not saved, since the review command does not answer.", true);
  const { utterance, paraphrase, was, text } = row.data, section = row.parentNode;
  row.problem = "";
  say("");
  if (goesOn) move(row, 1, (next) => needsAnswer(next) && !(section.kind === "topic" && !paraphrase && next.parentNode === section));
  send({ card: section.card, utterance, paraphrase, was, text, ...answer });
}

function undo() {
  if (lostContact) return say("That was not saved, since the review command does not answer.", true);
  if (!undoable.length) return say("There is nothing to undo in this tab.");
  const { id, card, paraphrase, decision, text } = undoable.pop();
  reveal({ card, paraphrase });
  say(`Undid ${DEEDS[decision]} ${quoted(text)}.`);
  send({ card, paraphrase, text, takes_back: id });
}

function beforeDrawing(action, outcome) {
  const row = findRow(sections.get(action.card), action.paraphrase), place = undoable.findIndex(({ id }) => id === action.id);
  if (!outcome.error) {
    // The store has a typed text without its markup and its outer spaces.
    if (action.decision === "own" && outcome.paraphrase !== action.paraphrase) {
      if (place >= 0) undoable[place].paraphrase = outcome.paraphrase;
      if (row && !findRow(row.parentNode, outcome.paraphrase)) row.data.paraphrase = outcome.paraphrase;
    }
    return;
  }
  if (place >= 0) undoable.splice(place, 1);
  say(`${action.takes_back ? "Not undone" : "Not saved"}: ${quoted(action.text)}. ${outcome.error}`, true);
  const isTyped = action.decision === "own" || action.decision === "edit";
  if (!row || row.isEditing) return;
  if (!isTyped) {
    row.problem = outcome.error;
    return isTyping() || goTo(row);
  }
  const typingIn = isTyping() && document.activeElement, before = current;
  row.isNew = action.decision === "own";
  openEditor(row, action.edited ?? action.paraphrase, outcome.error);
  if (typingIn) goTo(before, { takesFocus: false });
  if (typingIn) typingIn.focus();
}

function afterDrawing(action, outcome) {
  const row = findRow(sections.get(action.card), action.paraphrase);
  if (row) drawRow(row);
  if (outcome.error || action.takes_back) return;
  if (action.decision === "out_of_scope" && outcome.decision === "reject") {
    say(`${quoted(action.text)} may hold personal data, so it is rejected. Edit that out first, to keep it as out of scope.`);
  } else if (row?.data.warning) say(`${quoted(row.data.text)}: ${row.data.warning}`);
}

async function exportFile() {
  say("Exporting…");
  while (outbox.length && !lostContact) await new Promise((resolve) => setTimeout(resolve, QUICKLY));
  await call("/export", {}).then(({ message }) => say(message), (error) => say(`Not exported: ${error.message}`, true));
  sync();
}

const ROW_KEYS = {
  k: (row) => choose(row, "keep"), r: (row) => choose(row, "reject"), e: (row) => choose(row, "edit"),
  l: (row) => choose(row, "label"), o: (row) => choose(row, "out_of_scope"), c: (row) => choose(row, "undo"), a: addOwn,
  arrowdown: (row) => move(row, 1),
  arrowup: (row) => move(row, -1), arrowright: (row) => jump(row, 1), arrowleft: (row) => jump(row, -1),
  m: (row) => openCard(row.parentNode),
};
const PAGE_KEYS = {
  u: undo, x: exportFile, s: () => form.everything.click(),
  "/": () => { form.search.focus(); form.search.select(); },
};

document.addEventListener("keydown", (event) => {
  const { target } = event, key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.matches(".editor")) return;
  if (target.matches("select, input[type=search]")) {
    if (key !== "enter" && key !== "escape") return;
    event.preventDefault();
    target.blur();
    return goTo(current);
  }
  if (!Object.hasOwn(ROW_KEYS, key) && !Object.hasOwn(PAGE_KEYS, key)) return;
  event.preventDefault();
  // A key that is held down must not decide about what nobody has read.
  if (event.repeat && !key.startsWith("arrow")) return;
  if (key in PAGE_KEYS) return PAGE_KEYS[key]();
  if (!current) return;
  // Nor must a key decide about a row that has been scrolled out of sight.
  const { top, bottom } = current.getBoundingClientRect();
  if ((bottom < 0 || top > innerHeight) && !key.startsWith("arrow")) {
    goTo(current);
    return say("Keys act on the outlined row. Click another row to go on from there.");
  }
  ROW_KEYS[key](current);
});
list.addEventListener("focusin", ({ target }) => goTo(target.closest(".row"), { scrolls: false, takesFocus: false }));
form.onsubmit = (event) => event.preventDefault();
form.oninput = ({ target }) => {
  if (target.id === "only-accepted") {
    list.ariaBusy = true;
    return call("/choose", { only_accepted: target.checked }).then(sync, (error) => say(error.message, true));
  }
  listing += 1;
  leave({});
  showStanding();
  sync();
};
// After a choice with the mouse, keys must go to the rows again, and not pick another entry.
for (const select of form.querySelectorAll("select")) {
  select.onpointerdown = () => { select.onchange = () => select.blur(); };
  select.onkeydown = () => { select.onchange = null; };
}
byId("undo").onclick = (event) => event.detail < 2 && undo();
byId("export").onclick = (event) => event.detail < 2 && exportFile();
for (const name of ["scroll", "resize"]) {
  addEventListener(name, () => !lostContact && listed === listing && sectionsInReach().some((each) => each.version !== version) && sync());
}
addEventListener("focus", sync);
document.addEventListener("visibilitychange", sync);
addEventListener("pagehide", () => outbox.length && call("/sync", { actions: outbox }, { keepalive: true }).catch(() => {}));
sync();
