"use strict";
// Users' text reaches the page only as text nodes and input values.
const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const form = byId("filters"), list = byId("items");
const made = [];
let about, count = 0, listing = 0, loading = null, saving = Promise.resolve();

async function call(path, body) {
  const options = { headers: { "X-Token": token }, ...(body && { method: "POST", body: JSON.stringify(body) }) };
  const response = await fetch(path, options).catch(() => null);
  if (!response) throw new Error("The review command has stopped, so this was not saved. Start it again.");
  const answer = await response.json().catch(() => ({ error: "This page is out of date. Open the new address." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(text, isError = false) {
  Object.assign(byId("message"), { textContent: text, className: isError ? "error" : "" });
}

function showProgress({ done, total, result }) {
  Object.assign(byId("bar"), { max: total || 1, value: done });
  byId("done").textContent = `${done.toLocaleString()} of ${total.toLocaleString()} decided`;
  if (result) say(result);
}

function filters() {
  const values = Object.fromEntries(new FormData(form));
  return { ...values, everything: "everything" in values };
}

function marked(parts) {
  return make("p", { className: "text", dir: "auto" }, ...parts.map(({ text, changed, entity }) => {
    if (!entity) return changed ? make("mark", {}, text) : text;
    const span = make("span", { className: "entity" }, text);
    span.dataset.type = entity;
    return span;
  }));
}

function button(name, action, isPressed) {
  const element = make("button", { tabIndex: -1, onclick: action }, name);
  if (isPressed !== undefined) element.setAttribute("aria-pressed", isPressed);
  return element;
}

function fill(row, candidate) {
  const { route, score, meaning, verdict, decision } = (row.candidate = candidate);
  const figure = score !== null ? `score ${score.toFixed(2)}` : meaning !== null && `similarity ${meaning.toFixed(2)}`;
  const facts = [figure, route?.replace(/^none:(.*):none$/, "$1"), verdict && `${verdict}: ${about.meanings[verdict]}`];
  row.dataset.decision = decision ?? "";
  row.replaceChildren(
    make("div", { className: "words" }, marked(candidate.parts),
      make("p", { className: "facts" }, facts.filter(Boolean).join(" · "))),
    make("div", { className: "actions" },
      button("Keep", () => decide(row, "keep"), decision === "keep" || decision === "own"),
      button("Reject", () => decide(row, "reject"), decision === "reject"),
      button("Edit", () => openEditor(row), decision === "edit")));
  return row;
}

const candidateRow = (candidate) => fill(make("div", { className: "row candidate", tabIndex: -1 }), candidate);

function card(item) {
  const source = make("div", { className: "row source", tabIndex: -1 },
    make("div", { className: "words" }, marked(item.parts), make("p", { className: "facts", dir: "auto" }, item.labels.join(", "))),
    make("div", { className: "actions" }, about.blind ? "" : button("Add your own", () => addOwn(source))));
  return make("section", { position: item.position }, source, ...item.candidates.map(candidateRow));
}

function loadMore() {
  const asked = listing;
  loading ??= call("/list", { filters: filters(), start: list.children.length }).then((answer) => {
    if (asked !== listing) return;
    count = answer.count;
    list.append(...answer.items.map(card));
    byId("end").textContent = !count ? "Nothing matches." : list.children.length < count ? "Loading…" : "That is all.";
  }, (error) => say(error.message, true)).finally(() => { if (asked === listing) loading = null; });
  return loading;
}

async function reload() {
  listing += 1;
  loading = null;
  list.replaceChildren();
  await loadMore();
  if (document.activeElement !== form.search && document.activeElement.tagName !== "SELECT") focus(stops()[0]);
}

// An utterance's own row is a stop only where it has no paraphrase.
const stops = () => [...list.querySelectorAll(".candidate, .source:only-child")];

function focus(row) {
  if (!row) return;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
  if (list.children.length < count && [...list.children].slice(-6).includes(row.parentNode)) loadMore();
}

function move(row, step) {
  const rows = stops();
  focus(rows[rows.indexOf(row) + step] ?? row ?? rows[0]);
}

function jump(row, step) {
  const section = row?.parentNode[step > 0 ? "nextElementSibling" : "previousElementSibling"];
  focus(section?.querySelector(".candidate, .source:only-child"));
}

// Requests go one after another, so that the store has the decisions in the order that they were made.
function save(row, decision, edited) {
  const section = row.parentNode, step = { row, section };
  if (decision !== "back") made.push(step);
  const request = saving.then(async () => {
    const paraphrase = decision === "own" ? edited : row.candidate.text;
    const answer = await call("/decide", { position: section.position, paraphrase, decision, edited });
    // An editor that has been opened on the row since must stay open.
    row.querySelector(".editor") ? (row.candidate = answer.candidate) : fill(row, answer.candidate);
    say("");
    showProgress(answer.progress);
    if (answer.candidate.verdict === "own" && !answer.candidate.decision) dismiss(row);
    if (decision === "reject" && !about.blind) refill(section);
  });
  saving = request.catch(() => made.includes(step) && made.splice(made.indexOf(step), 1));
  return request;
}

function dismiss(row) {
  if (row.contains(document.activeElement)) move(row, stops()[0] === row ? 1 : -1);
  row.remove();
}

function decide(row, decision) {
  if (!row?.candidate) return;
  if (decision !== "undo") move(row, 1);
  save(row, decision).catch((error) => {
    say(`Not saved: ${error.message}`, true);
    row.querySelector(".words").append(make("p", { className: "problem" }, error.message));
    focus(row);
  });
}

async function refill(section) {
  const item = await call("/refill", { position: section.position, filters: filters() }).catch(() => null);
  const shown = new Set([...section.children].map((row) => row.candidate?.text));
  section.append(...(item?.candidates ?? []).filter(({ text }) => !shown.has(text)).map(candidateRow));
}

function undo() {
  if (!made.length) return say("There is nothing to undo.");
  const { row, section } = made.pop();
  if (!row.parentNode) section.append(row);
  focus(row);
  save(row, "back").catch((error) => say(`Not saved: ${error.message}`, true));
}

function openEditor(row, isNew = false, value = row?.candidate?.to_edit, problem = "") {
  if (!row?.candidate) return;
  const input = make("input", { type: "text", className: "editor", dir: "auto", value, ariaLabel: "Paraphrase" });
  const hint = make("p", { className: problem ? "problem" : "facts" },
    problem || "Enter saves, and Escape cancels. An entity may be marked as [Oslo](city).");
  const cancel = () => (isNew ? dismiss(row) : focus(fill(row, row.candidate)));
  // The editor closes at once, so that the next key is a command. It comes back if the text is refused.
  const submit = () => {
    row.replaceChildren(make("div", { className: "words" }, marked([{ text: input.value }])));
    isNew ? focus(row) : move(row, 1);
    save(row, isNew ? "own" : "edit", input.value).catch((error) => openEditor(row, isNew, input.value, error.message));
  };
  input.onkeydown = ({ key, isComposing }) => !isComposing && { Enter: submit, Escape: cancel }[key]?.();
  row.replaceChildren(make("div", { className: "words" }, input, hint),
    make("div", { className: "actions" }, button("Save", submit), button("Cancel", cancel)));
  input.focus();
}

function addOwn(row) {
  if (!row || about.blind) return;
  const added = make("div", { className: "row candidate", tabIndex: -1, candidate: { text: "", to_edit: "" } });
  row.parentNode.append(added);
  openEditor(added, true);
}

async function exportFile() {
  say("Exporting…");
  await saving;
  call("/write", { reviewed: byId("reviewed").checked }).then(({ message }) => say(message), (error) => say(error.message, true));
}

const KEYS = {
  k: (row) => decide(row, "keep"), r: (row) => decide(row, "reject"), c: (row) => decide(row, "undo"),
  e: (row) => openEditor(row), a: addOwn, u: undo, x: exportFile,
  s: () => form.everything.click(), "/": () => form.search.focus(),
  arrowdown: (row) => move(row, 1), arrowup: (row) => move(row, -1),
  arrowright: (row) => jump(row, 1), arrowleft: (row) => jump(row, -1),
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches(".editor")) return;
  if (target.matches("select, input[type=search]")) {
    if (key !== "Enter" && key !== "Escape") return;
    event.preventDefault();
    return Promise.resolve(loading).then(() => focus(stops()[0]));
  }
  const action = KEYS[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not decide about what nobody has read.
  if (!event.repeat || key.startsWith("Arrow")) action(target.closest(".row"));
});
form.onsubmit = (event) => event.preventDefault();
form.oninput = reload;
byId("export").onclick = exportFile;
new IntersectionObserver(([end]) => end.isIntersecting && list.children.length < count && loadMore(), { rootMargin: "600px" })
  .observe(byId("end"));

call("/about").then((answer) => {
  about = answer;
  byId("corpus").textContent = about.blind ? `${about.corpus}: a blind sample` : about.corpus;
  form.hidden = about.blind;
  for (const [name, values] of Object.entries(about.choices)) form[name].append(...values.map((value) => new Option(value, value)));
  showProgress(about.progress);
  reload();
}, (error) => say(error.message, true));
