// The page keeps no decision of its own. It sends what a person does, and draws what the server answers.
const token = new URLSearchParams(location.search).get("token");
const form = byId("filters"), list = byId("cards");
const CARDS_AT_ONCE = 12, QUICKLY = 60, AT_LEISURE = 1000;
// Actions that have no outcome yet, and those that this tab can undo. Both outlast a reload.
const outbox = restore("outbox"), undoable = restore(token);
const sections = new Map();
let standing = null, version = "", cardIds = [], placed = 0;
// The list is current once `listed` has caught up with `listing`, which rises with each change of the filters.
let listing = 1, listed = 0, listedContents = "";
let timer, isSyncing = false, isAskedAgain = false, lostContact = "", waitingSince = 0;

function restore(name) {
  try { return JSON.parse(sessionStorage.getItem(name)) ?? []; } catch { return []; }
}

function remember() {
  try {
    sessionStorage.setItem("outbox", JSON.stringify(outbox));
    sessionStorage.setItem(token, JSON.stringify(undoable.slice(-1000)));
  } catch { /* A browser may forbid storage, and then only a reload loses them. */ }
}

async function call(path, body, options = {}) {
  const request = { method: "POST", headers: { "X-Token": token }, body: JSON.stringify(body), ...options };
  const response = await fetch(path, request).catch(() => null);
  if (!response) throw new Error("The review command has stopped. Start it again, and open the address that it prints.");
  if (response.status === 403) throw new Error("This page is from an earlier review. Open the address that the command printed last.");
  const answer = await response.json().catch(() => ({ error: "The review command failed. Its terminal says why." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

function filters() {
  const values = Object.fromEntries(new FormData(form));
  return { ...values, everything: "everything" in values };
}

const waitingFor = (row) => outbox.findLast((each) => each.card === row.parentNode.card && each.paraphrase === row.data.paraphrase);

function send(action) {
  const sent = { ...action, id: crypto.getRandomValues(new Uint32Array(3)).join("-") };
  if (!outbox.length) waitingSince = Date.now();
  outbox.push(sent);
  if (!sent.takes_back) undoable.push(sent);
  remember();
  const row = findRow(sections.get(sent.card), sent.paraphrase);
  if (row) drawRow(row);
  showStanding();
  sync();
}

function addSection(card) {
  const section = make("section", { card, version: "", pinned: [] });
  sections.set(card, section);
  return section;
}

// Only the cards around the screen are kept up to date, so that the page stays quick however far a person has read.
function sectionsInReach() {
  const reach = innerHeight + 600, following = current?.parentNode.nextElementSibling;
  const isNear = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > -600 && top < reach + 600;
  };
  while (placed < cardIds.length && (isNear(byId("end")) || (current && !current.parentNode.nextElementSibling?.nextElementSibling))) {
    list.append(...cardIds.slice(placed, placed += CARDS_AT_ONCE).filter((card) => !sections.has(card)).map(addSection));
  }
  const named = [wanted, ...outbox].map((each) => sections.get(each?.card));
  const near = [current?.parentNode, following, following?.nextElementSibling, ...named, ...[...list.children].filter(isNear)];
  return [...new Set(near.filter(Boolean))].slice(0, 200);
}

async function sync() {
  clearTimeout(timer);
  if (isSyncing) return void (isAskedAgain = true);
  isSyncing = true;
  const asked = listing, near = listed === listing ? sectionsInReach() : [];
  const cards = near.map((section) => ({
    id: section.card, version: section.version, is_open: Boolean(section.isOpen),
    paraphrases: [...section.pinned, ...rowsOf(section).map((row) => row.data.paraphrase)],
  }));
  const wants_list = listed !== listing || listedContents !== standing.contents;
  try {
    const answer = await call("/sync", { actions: outbox, filters: filters(), cards, version, wants_list });
    lostContact = "";
    take(answer, asked === listing ? near : null);
  } catch (error) {
    lostContact = error.message;
  }
  isSyncing = false;
  const isBehind = !lostContact && (listed !== listing || sectionsInReach().some((section) => section.version !== version));
  const isAgain = isAskedAgain || isBehind;
  isAskedAgain = false;
  showStanding(isBehind);
  if (isAgain) sync();
  else if (!document.hidden || outbox.length) {
    timer = setTimeout(sync, !lostContact && (outbox.length || !standing.is_settled) ? QUICKLY : AT_LEISURE);
  }
}

// `near` is null if the filters have changed since the request.
function take(answer, near) {
  standing = answer.standing ?? standing;
  version = answer.version;
  const finished = answer.outcomes.map((outcome) => [outbox.splice(outbox.findIndex(({ id }) => id === outcome.id), 1)[0], outcome]);
  if (finished.length) waitingSince = Date.now();
  for (const [action, outcome] of finished) beforeDrawing(action, outcome);
  if (near && answer.list) takeList(answer.list);
  for (const section of near ?? []) {
    const card = answer.cards[section.card];
    section.version = version;
    if (card) drawCard(section, card);
    if (card === null) removeCard(section);
  }
  for (const [action, outcome] of finished) afterDrawing(action, outcome);
  if (finished.length) remember();
  for (const section of list.children) section.classList.toggle("outdated", section.version !== version);
  if (answer.standing) showChoices();
  if (near) findPlace();
}

function takeList(ids) {
  if (listed !== listing) {
    sections.clear();
    list.replaceChildren();
    scrollTo(0, 0);
  }
  [cardIds, placed, listed, listedContents] = [ids, 0, listing, standing.contents];
  if (wanted?.card) reveal(wanted);
}

function removeCard(section) {
  if (section.contains(current)) [current, wanted] = [null, {}];
  sections.delete(section.card);
  section.remove();
}

function fillSelect(select, entries) {
  const { value } = select, shown = JSON.stringify(entries);
  if (select.shown === shown) return;
  if (value && !entries.some(([each]) => each === value)) entries = [...entries, [value, value]];
  select.replaceChildren(select.firstElementChild, ...entries.map(([each, name]) => new Option(name, each)));
  Object.assign(select, { value, shown });
}

function showChoices() {
  byId("corpus").textContent = standing.is_blind ? `${standing.corpus}: a blind sample` : standing.corpus;
  form.hidden = standing.is_blind;
  byId("only-accepted").checked = standing.only_accepted;
  fillSelect(form.only, Object.entries(standing.kinds));
  fillSelect(form.label, standing.labels.map((name) => [name, name]));
  fillSelect(form.source, standing.sources.map((name) => [name, name]));
  if (standing.result) say(standing.result);
}

function showStanding(isBehind = false) {
  const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
  const unsaved = lostContact && outbox.length ? ` ${count(outbox.length, "decision")} may not have been saved.` : "";
  const failure = standing?.failure && `This page is out of date. ${standing.failure}`;
  const trouble = (lostContact && lostContact + unsaved) || failure || (standing?.problem && `The export cannot be written. ${standing.problem}`);
  Object.assign(byId("trouble"), { textContent: trouble || "", hidden: !trouble });
  Object.assign(byId("saving"), {
    textContent: `Saving ${count(outbox.length, "decision")}. The store is busy, so leave the review command running.`,
    hidden: !outbox.length || Date.now() - waitingSince < 700 || Boolean(lostContact),
  });
  byId("undo").disabled = !undoable.length;
  if (!standing) return;
  const { done, total, originals, added, is_on_disk, path } = standing, isUpdating = !standing.is_settled || outbox.length > 0;
  Object.assign(byId("bar"), { max: total || 1, value: done });
  byId("done").textContent = `${done.toLocaleString()} of ${total.toLocaleString()} decided`;
  const file = is_on_disk && !isUpdating ? "saved to the file" : "not yet in the file";
  Object.assign(byId("standing"), { textContent: `Export: ${count(originals, "original")} + ${count(added, "new row")}, ${file}`, title: path });
  document.body.classList.toggle("updating", isUpdating || Boolean(lostContact || failure));
  list.ariaBusy = isUpdating || isBehind || listed !== listing;
  const isLoading = listed !== listing || placed < cardIds.length;
  byId("end").textContent = isLoading ? "Loading…" : list.firstChild ? "That is all." : "Nothing matches.";
}
