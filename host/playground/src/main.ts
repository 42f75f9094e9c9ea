// Wires the page together: every change is evaluated, and only the answer to the latest is shown.

import { evaluate, type State } from "./api.ts";
import { element, find, showPanel } from "./dom.ts";
import { Editor } from "./editor.ts";
import { LANGUAGES } from "./languages.ts";
import * as link from "./link.ts";
import { type Editors, show } from "./results.ts";

/** Filled in by the build. */
declare const EXAMPLES: [Example, ...Example[]];
type Example = { title: string; state: State };

const TYPING_PAUSE_MILLISECONDS = 150;

const [example, language] = [find<HTMLSelectElement>("#example"), find<HTMLSelectElement>("#language")];
const [perMatch, notice, main] = [find<HTMLInputElement>("#per-match"), find("#notice"), find("main")];
const editors: Editors = {
  spec: new Editor("spec", "Write a spec, or choose an example.", edited),
  input: new Editor("input", "One JSON document, or several.", edited),
  context: new Editor("context", 'Values beside the record, such as {"global": {"region": "north"}}', edited),
};
let latest = new AbortController();

function currentState(): State {
  const { spec, input, context } = editors;
  return {
    language: language.value,
    perMatch: perMatch.checked,
    spec: spec.text,
    input: input.text,
    context: context.text,
  };
}

function load(state: State): void {
  language.value = state.language;
  perMatch.checked = state.perMatch;
  for (const name of ["spec", "input", "context"] as const) editors[name].text = state[name];
  edited();
}

function loadExample(index: number): void {
  load((EXAMPLES[index] ?? EXAMPLES[0]).state);
  example.value = String(index);
}

function edited(): void {
  example.value = "";
  notice.textContent = "";
  // The address must not go on naming a state that the page has left.
  if (location.hash) history.replaceState(null, "", location.pathname);
  find("#per-match-label").hidden = language.value !== "jolt";
  main.ariaBusy = "true";
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  setTimeout(async () => {
    const answer = await evaluate(currentState(), signal);
    if (signal.aborted) return;
    show(answer, editors);
    main.ariaBusy = "false";
  }, TYPING_PAUSE_MILLISECONDS);
}

async function openLink(): Promise<void> {
  const { hash } = location;
  try {
    load(await link.decode(hash.slice(1)));
    history.replaceState(null, "", hash);
  } catch {
    loadExample(0);
    if (hash) notice.textContent = "The link is damaged or cut short.";
  }
}

async function share(): Promise<void> {
  const state = currentState();
  const isSecret = link.mayHoldSecrets(state.context);
  history.replaceState(null, "", `#${await link.encode(isSecret ? { ...state, context: "" } : state)}`);
  const omission = isSecret ? ", without the context, which may hold secrets" : "";
  try {
    await navigator.clipboard.writeText(location.href);
    notice.textContent = `Link copied${omission}.`;
  } catch {
    notice.textContent = `The link is in the address bar${omission}.`;
  }
}

for (const [name, label] of Object.entries(LANGUAGES)) {
  language.append(new Option(label, name));
  const options = EXAMPLES.flatMap(({ title, state }, index) =>
    state.language === name ? new Option(title, String(index)) : [],
  );
  example.append(Object.assign(element("optgroup", "", ...options), { label }));
}
for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => showPanel(tab.getAttribute("aria-controls") ?? ""));
}
example.addEventListener("change", () => loadExample(Number(example.value)));
language.addEventListener("change", edited);
perMatch.addEventListener("change", edited);
find("#share").addEventListener("click", share);
addEventListener("hashchange", openLink);
await openLink();
