// The menu of examples, read from the project's examples/. The first opens the page.

import { readFileSync } from "node:fs";
import type { State } from "./src/api.ts";
import { indented } from "./src/indent.ts";

type Entry = [title: string, spec: string, more?: { input?: string; context?: string; perMatch?: boolean }];

const MENU: Entry[] = [
  ["Rules that do nothing", "harbour-calls.jolt.json"],
  ["Flatten a nested event", "parcel-flat.jolt.json"],
  ["Reshape each element", "library-loans.jolt.json"],
  ["Merge two vocabularies", "donor-sources.jolt.json"],
  ["Append once per match", "seed-catalogues.jolt.json", { perMatch: true }],
  ["A chain of operations", "meter-readings.jolt.json"],
  ["Filter, group and sum", "clinic-day.jmespath"],
  ["Functions and object matching", "ferry-manifest.jslt"],
  ["Join text and read numbers", "rental-receipt.braces"],
  ["Choose by conditions", "rental-counter.braces"],
  ["A message, with a context", "pickup-notice.braces-text", { context: "pickup-notice.context.json" }],
  ["Edit and remove properties", "bakery-order.transformer.json"],
  ["A row for each record", "tide-gauges.columns.json"],
  ["Delimited text into two tables", "bike-trips/load.lat.json", { input: "bike-trips/trips.txt" }],
  ["Three languages in one pass", "greenhouse-alerts.pipeline.json"],
];

const read = (name: string) => readFileSync(`../../examples/${name}`, "utf8").trimEnd();

export const examples = MENU.map(([title, file, more = {}]): { title: string; state: State } => {
  const [name, language = ""] = file.split(".");
  const [input, context] = [
    more.input
      ? read(more.input)
      : read(`${name}.jsonl`)
          .split("\n")
          .map((record) => indented(record, 74))
          .join("\n"),
    more.context ? read(more.context) : "",
  ];
  return { title, state: { language, spec: read(file), input, context, perMatch: more.perMatch ?? false } };
});
