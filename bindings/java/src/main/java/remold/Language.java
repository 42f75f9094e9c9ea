package remold;

import java.util.Arrays;
import java.util.Locale;

/** What a spec is written in. */
public enum Language {
  /** A chain of JOLT operations. */
  JOLT,
  /** One JMESPath expression. */
  JMESPATH,
  /** A JSLT program. */
  JSLT,
  /** A JSON template of Double Braces. */
  BRACES,
  /** A plain-text template of Double Braces, which gives a JSON string. */
  BRACES_TEXT,
  /** The actions of Digibee's JSON Transformer. */
  TRANSFORMER,
  /** A list of steps in any of the languages. */
  PIPELINE,
  /** An object with a JMESPath expression for each column. */
  COLUMNS,
  /** An Ocient LAT pipeline file. */
  LAT;

  /** Finds a language by its name on the command line, such as {@code braces-text}. */
  public static Language named(String name) {
    for (Language language : values()) {
      if (language.toString().equals(name)) {
        return language;
      }
    }
    throw new IllegalArgumentException(
        "there is no language named `" + name + "`, only " + Arrays.toString(values()));
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
