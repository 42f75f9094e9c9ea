/** Each language's name in remold, and its title. */
export const LANGUAGES: Record<string, string> = {
  jolt: "JOLT",
  jmespath: "JMESPath",
  jslt: "JSLT",
  braces: "Double Braces",
  "braces-text": "Double Braces text",
  transformer: "JSON Transformer",
  columns: "Column map",
  lat: "LAT pipeline",
  pipeline: "Pipeline",
};
