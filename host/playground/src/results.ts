// Shows an answer: in the panels, and as marks in the editors.

import type { Answer, EditorName, Place, Problem, Trace } from "./api.ts";
import { type Child, counted, element, find, prose, showPanel } from "./dom.ts";
import type { Editor } from "./editor.ts";
import { indented } from "./indent.ts";
import { coloured } from "./syntax.ts";

export type Editors = Record<EditorName, Editor>;

const OUTPUT_WIDTH = 64;
const NO_TRACE: Trace = { records: 0, steps: [], rules: [], dropped: [], references: [] };

export function show(answer: Answer, editors: Editors): void {
  const trace = answer.trace ?? NO_TRACE;
  const fill = (id: string, children: Child[], whenEmpty: string) => {
    const otherwise = note(answer.outputs ? whenEmpty : "Nothing was run.");
    find(`#${id}`).replaceChildren(...(children.length > 0 ? children : [otherwise]));
  };
  const { records = 0, outputs, outputCount = 0 } = answer;
  const partial = trace.records < records ? [note(`Only the first ${counted(trace.records, "record")}:`)] : [];

  find("#problems").replaceChildren(...answer.problems.map((problem) => problemRow(problem, editors)));
  find("#count").textContent = outputs
    ? `${counted(records, "record")} in, ${outputCount.toLocaleString("en")} out`
    : "";
  fill("output", documents(outputs ?? [], outputCount), "No output.");
  fill("rules", [...partial, ...ruleRows(trace, editors)], "No JOLT rules to count.");
  fill("references", referenceRows(trace, editors), "This spec has no & or @ that refers to a level of JOLT.");
  fill("steps", [...partial, ...stepRows(trace, editors)], "This spec has no steps.");
  fill("ir", answer.ir ? [element("pre", "", answer.ir)] : [], "");
  find("#speed").replaceChildren(...speed(answer));

  badge("rules", trace.rules.filter((rule) => rule.matches === 0).length + trace.dropped.length, "warning");
  badge("references", trace.references.length, "");
  badge("steps", trace.steps.length, "");
  for (const name of ["input", "context"]) {
    badge(name, answer.problems.filter((problem) => problem.at?.editor === name).length, "error");
  }
  mark(answer.problems, trace, editors);
}

function mark(problems: Problem[], trace: Trace, editors: Editors): void {
  const marks: Parameters<Editor["mark"]>[0] = [];
  for (const { at, severity, message, help, recordLine } of problems) {
    if (at) marks.push({ at, severity, message: help ? `${message}\n${help}` : message });
    if (recordLine) marks.push({ at: { editor: "input", line: recordLine, column: 1 }, severity, message });
  }
  for (const { at, matches } of trace.rules) {
    if (matches === 0) marks.push({ at, severity: "warning", message: "this rule never matched" });
  }
  for (const { at, reason } of trace.dropped) marks.push({ at, severity: "warning", message: reason });
  for (const { at, meaning } of trace.references) marks.push({ at, severity: "info", message: meaning });
  for (const [name, editor] of Object.entries(editors)) {
    editor.mark(marks.filter(({ at }) => (at.editor ?? "spec") === name));
  }
  editors.spec.annotate(trace);
}

function note(text: string): HTMLElement {
  return element("p", "empty", text);
}

function badge(panel: string, count: number, className: string): void {
  Object.assign(find(`[aria-controls="${panel}"] b`), { className, textContent: count || "" });
}

/** A line of a list, which selects its place when clicked. */
function row(at: Place, editors: Editors, ...children: Child[]): HTMLElement {
  const name = at.editor ?? "spec";
  const place = element("small", "", `${at.editor ?? ""} ${at.line}:${at.column}`.trim());
  const button = element("button", "row", place, ...children);
  button.addEventListener("click", () => {
    if (name !== "spec") showPanel(name);
    editors[name].select(at);
  });
  return button;
}

function problemRow({ at, severity, message, help, recordLine }: Problem, editors: Editors): HTMLElement {
  const text = prose(message);
  if (help) text.append(element("em", "", prose(help)));
  const children = recordLine ? [text, element("small", "", `input line ${recordLine}`)] : [text];
  const node = at ? row(at, editors, ...children) : element("div", "row", ...children);
  node.classList.add(severity);
  return node;
}

function documents(outputs: { text: string; table?: string | null }[], count: number): HTMLElement[] {
  const shown = outputs.flatMap(({ text, table }, index) => {
    const heading = table && table !== outputs[index - 1]?.table ? [element("h3", "", table)] : [];
    return [...heading, coloured(indented(text, OUTPUT_WIDTH))];
  });
  const more = outputs.length > 0 ? count - outputs.length : 0;
  return more > 0 ? [...shown, note(`And ${more.toLocaleString("en")} more.`)] : shown;
}

function ruleRows({ rules, dropped }: Trace, editors: Editors): HTMLElement[] {
  const group = (title: string, rows: HTMLElement[]) => (rows.length > 0 ? [element("h3", "", title), ...rows] : []);
  const ruleRow = ({ at, text, depth, matches }: Trace["rules"][number]) => {
    const count = element("b", matches ? "good" : "warning", counted(matches, "match", "matches"));
    return row(at, editors, element("code", "", "\u00a0\u00a0".repeat(matches ? depth : 0) + text), count);
  };
  const droppedRow = ({ at, text, reason, count }: Trace["dropped"][number]) =>
    row(at, editors, element("code", "", text), prose(reason), element("b", "warning", counted(count, "write")));
  return [
    ...group("Never matched", rules.filter((rule) => rule.matches === 0).map(ruleRow)),
    ...group("Dropped writes", dropped.map(droppedRow)),
    ...group("Matched", rules.filter((rule) => rule.matches > 0).map(ruleRow)),
  ];
}

function referenceRows({ references }: Trace, editors: Editors): HTMLElement[] {
  return references.map(({ at, text, to, meaning }) =>
    row(
      at,
      editors,
      element("code", "reference", text),
      prose(meaning),
      element("small", "", to ? `line ${to.line}` : ""),
    ),
  );
}

function stepRows({ steps }: Trace, editors: Editors): HTMLElement[] {
  return steps.flatMap(({ name, at, count, hidden, outputs }, index) => [
    row(
      at,
      editors,
      `${index + 1}. ${name}`,
      element("b", "", hidden ? "depends on account" : counted(count, "record")),
    ),
    ...documents(
      outputs.map((text) => ({ text })),
      count,
    ),
  ]);
}

function speed({ compileSeconds, native, speed }: Answer): Child[] {
  if (compileSeconds === undefined) return [];
  const figure = (value: number, unit: string) =>
    element("strong", "", `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`);
  const compiled = [
    native ? "Compiled to native code in " : "Compiled for the interpreter in ",
    figure(compileSeconds * 1e3, "ms"),
  ];
  if (!speed) return compiled;
  return [
    ...compiled,
    " · ",
    figure(speed.recordsPerSecond, "records/s"),
    " and ",
    figure(speed.bytesPerSecond / 1e6, "MB/s"),
    ` on one core, repeating this input${speed.debugBuild ? " (debug build)" : ""}`,
  ];
}
