"use strict";
// Drawing cards and their rows. Users' text reaches the page only as text nodes and input values.
const byId = (id) => document.getElementById(id);
const STATES = { in: "In the export", out: "Left out", updating: "Updating…", saving: "Saving…" };

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function markedText(parts) {
  const text = make("p", { className: "text", dir: directionOf(parts.map((part) => part.text).join("")) });
  let entity = null;
  for (const part of parts) {
    if (part.entity !== entity?.dataset.type) {
      entity = part.entity ? text.appendChild(make("span", { className: "entity" })) : null;
      if (entity) entity.dataset.type = part.entity;
    }
    const tag = part.changed ? "mark" : part.matched && "span";
    (entity ?? text).append(tag ? make(tag, { className: part.matched ? "match" : "" }, part.text) : part.text);
  }
  return text;
}

// A browser goes by the first letter, which misleads where a Hebrew or Arabic text starts with a Latin name.
function directionOf(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 2 * count(/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/gu) >= count(/\p{L}/gu) && /\p{L}/u.test(text) ? "rtl" : "ltr";
}

function button(name, action, { isPressed, className = "" } = {}) {
  // The second click of a double click may land on a row that has only just moved there.
  const onclick = (event) => event.detail < 2 && action();
  const element = make("button", { type: "button", tabIndex: -1, className, onclick }, name);
  if (isPressed !== undefined) element.setAttribute("aria-pressed", isPressed);
  return element;
}

const isHead = (row) => !row.data.paraphrase && !row.isNew;

// What a person can decide about the row, each with its button's name.
function choicesFor(row) {
  const { kind } = row.parentNode, { utterance, decision, suggested } = row.data;
  const moves = { label: "Label…", out_of_scope: "Out of scope" };
  if (!isHead(row)) {
    if (utterance && kind !== "loose") return { keep: "Keep", reject: "Reject", edit: "Edit", ...moves };
    return { reject: "Reject", ...(decision in moves && { edit: "Edit" }), ...moves };
  }
  if (kind === "topic") return { reject: "Reject", ...moves };
  return kind === "utterance" ? { ...((suggested || decision) && { keep: "Keep its label" }), ...moves } : {};
}

function actionsFor(row, decision) {
  const { suggested, utterance } = row.data, isQuiet = utterance && !suggested;
  const buttons = Object.entries(choicesFor(row)).map(([choice, name]) => button(name, () => choose(row, choice, false), {
    isPressed: choice === decision || (choice === "keep" && decision === "own"),
    className: ["label", "out_of_scope"].includes(choice) && isQuiet ? "lesser" : "",
  }));
  if (suggested && utterance && !decision) {
    buttons.unshift(button(`Move to ${suggested}`, () => decide(row, { decision: "label", label: suggested }, false), { className: "long" }));
  } else if (isHead(row) && row.parentNode.kind === "utterance") buttons.unshift(button("Add your own", () => addOwn(row), { className: "lesser" }));
  if (buttons.length) buttons.push(button("Clear", () => choose(row, "undo", false), { className: decision ? "" : "unused" }));
  return buttons;
}

function factsOf(row, state, decision, waiting) {
  const { data } = row, fact = (text, className = "") => text && make("span", { className }, make("bdi", {}, text));
  const labels = waiting?.label || data.labels.join(", "), isMoved = decision === "label" || decision === "out_of_scope";
  const label = decision === "out_of_scope" ? "out of scope" : (isMoved || (isHead(row) && data.utterance)) && labels;
  return make("p", { className: "facts" },
    (!isHead(row) || state !== "in") && fact(STATES[state], "state"),
    fact(label && (isMoved ? `Now ${decision === "label" ? "under " : ""}${label}` : label), "label"),
    !waiting && fact(data.reason, data.suggested && !decision && data.utterance ? "doubt" : "reason"),
    fact(data.source), fact(typeof data.score === "number" && `score ${data.score.toFixed(2)}`));
}

function drawRow(row) {
  const { data } = row, waiting = waitingFor(row);
  const look = JSON.stringify([data, waiting?.id, row.problem]);
  if (row.isEditing || row.look === look) return;
  const decision = waiting && !waiting.takes_back ? waiting.decision.replace("undo", "") : data.decision;
  const isKnown = typeof data.is_exported === "boolean", hasState = "verdict" in data && row.parentNode.kind !== "sampled";
  const state = waiting ? "saving" : isKnown ? (data.is_exported ? "in" : "out") : hasState ? "updating" : "";
  Object.assign(row.dataset, { decision: decision ?? "", state });
  row.look = look;
  row.replaceChildren(
    make("div", { className: "words" },
      markedText(waiting?.edited ? [{ text: waiting.edited }] : data.parts), factsOf(row, state, decision, waiting),
      data.warning && !waiting && make("p", { className: "warning" }, data.warning),
      row.problem && make("p", { className: "problem" }, row.problem)),
    make("div", { className: "actions" }, ...actionsFor(row, decision)));
}

function addRow(section, data) {
  const row = make("div", { className: `row ${section.firstChild ? "candidate" : "head"}`, tabIndex: -1, data });
  return section.insertBefore(row, section.querySelector(".more"));
}

const rowsOf = (section) => [...section.querySelectorAll(".row")];
const findRow = (section, paraphrase) => section && rowsOf(section).find((row) => row.data.paraphrase === paraphrase && !row.isNew);

// Rows keep their places, and new ones go at the end, so that nothing moves under a person who is deciding.
function drawCard(section, card) {
  const known = new Map(rowsOf(section).filter((row) => !row.isNew).map((row) => [row.data.paraphrase, row]));
  section.kind = card.kind;
  section.querySelector(".more")?.remove();
  for (const data of [card.head, ...card.rows]) {
    drawRow(Object.assign(known.get(data.paraphrase) ?? addRow(section, data), { data }));
    known.delete(data.paraphrase);
  }
  for (const row of known.values()) if (!row.isEditing && !waitingFor(row)) removeRow(row);
  if (card.more) section.append(make("div", { className: "more" }, button(`Show ${card.more.toLocaleString()} more`, () => openCard(section))));
}

function openCard(section) {
  Object.assign(section, { isOpen: true, version: "" });
  sync();
}
