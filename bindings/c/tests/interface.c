// Uses every function of remold.h, on a transform compiled at run time and on the same one from an object
// file. Its argument is the text of badge.jslt. examples/embedding/check builds and runs it.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "badge.h"
#include "remold.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define TEXT(text) text, strlen(text)

static void fail(const char *condition, int line) {
  fprintf(stderr, "interface.c:%d: %s does not hold\n", line, condition);
  exit(1);
}

// Frees the error.
static int is_error(RemoldError *error, RemoldErrorKind kind, size_t line, const char *words) {
  int matches = error && error->kind == kind && error->line == line && strstr(error->message, words) &&
                !strstr(error->message, "hush");
  if (error && !matches)
    fprintf(stderr, "kind %d, line %zu: %s\n", (int)error->kind, error->line, error->message);
  remold_error_free(error);
  return matches;
}

// Gives the error. The record has no spare byte after it, so that Valgrind sees any read past its end.
static RemoldError *run(RemoldRunner *runner, const char *record, const char *expected) {
  size_t length = strlen(record), output_length;
  char *copy = memcpy(malloc(length), record, length);
  const char *output;
  RemoldError *error = remold_run(runner, copy, length, &output, &output_length);
  free(copy);
  CHECK(strcmp(output, expected) == 0 && output_length == strlen(expected));
  return error;
}

static void *run_records(void *transform) {
  RemoldRunner *runner;
  CHECK(!remold_runner_new(transform, &runner));
  CHECK(!remold_set_context(runner, TEXT("{\"site\": \"quay\", \"account\": {\"key\": \"hush\"}}")));
  for (int round = 0; round < 3; round++) {
    CHECK(!run(runner, "{\"name\": \"Maude\"}", "{\"name\":\"M_d_\",\"site\":\"quay\"}"));
    CHECK(is_error(run(runner, "{\"reveal\": true}", ""), REMOLD_ERROR_KIND_INVALID_VALUE, 1, "hidden"));
    CHECK(is_error(run(runner, "{\"name\": }", ""), REMOLD_ERROR_KIND_MALFORMED, 0, "at byte 9"));
  }
  CHECK(is_error(remold_set_context(runner, TEXT("{\"account\": hush")), REMOLD_ERROR_KIND_MALFORMED, 0,
                 "context"));
  CHECK(!remold_set_context(runner, TEXT("{\"site\": 2}")));
  CHECK(is_error(run(runner, "{\"fail\": \"a\\u0000b\"}", ""), REMOLD_ERROR_KIND_INVALID_VALUE, 2, "b"));
  CHECK(!remold_set_context(runner, NULL, 0));
  remold_runner_free(runner);
  return NULL;
}

// Frees the transform.
static void exercise(RemoldTransform *transform) {
  pthread_t threads[2];
  for (int at = 0; at < 2; at++)
    CHECK(!pthread_create(&threads[at], NULL, run_records, transform));
  for (int at = 0; at < 2; at++)
    CHECK(!pthread_join(threads[at], NULL));

  RemoldRunner *survivor;
  CHECK(!remold_runner_new(transform, &survivor));
  remold_transform_free(transform);
  CHECK(!remold_set_context(survivor, TEXT("{\"site\": 2}")));
  CHECK(!run(survivor, "{\"name\": \"Al\"}", "{\"name\":\"Al\",\"site\":2}"));
  remold_runner_free(survivor);
}

static void misuse(void) {
  const RemoldErrorKind usage = REMOLD_ERROR_KIND_USAGE;
  RemoldTransform *transform;
  RemoldRunner *runner;
  const char *output;
  size_t length;
  CHECK(
      is_error(remold_compile("jmespath", TEXT("a.\nb["), &transform), REMOLD_ERROR_KIND_SPEC, 2, "spec:2"));
  CHECK(transform == NULL);
  CHECK(is_error(remold_compile("cobol", TEXT("a"), &transform), usage, 0, "no language named `cobol`"));
  CHECK(is_error(remold_compile("jslt", TEXT("\xff"), &transform), usage, 0, "utf-8"));
  CHECK(is_error(remold_compile(NULL, TEXT("a"), &transform), usage, 0, "`language` is null"));
  CHECK(is_error(remold_compile("jslt", NULL, 1, &transform), usage, 0, "`spec` is null"));
  CHECK(is_error(remold_compile("jslt", TEXT("1"), NULL), usage, 0, "`result` is null"));
  CHECK(is_error(remold_load(NULL, &transform), usage, 0, "`object` is null"));
  CHECK(is_error(remold_runner_new(NULL, &runner), usage, 0, "`transform` is null"));
  CHECK(is_error(remold_run(NULL, TEXT("1"), &output, &length), usage, 0, "`runner` is null"));
  remold_transform_free(NULL);
  remold_runner_free(NULL);
  remold_error_free(NULL);
}

int main(int count, char **arguments) {
  RemoldTransform *transform;
  CHECK(count == 2);
  CHECK(!remold_compile("jslt", TEXT(arguments[1]), &transform));
  exercise(transform);
  CHECK(!remold_load(&remold_spec_badge, &transform));
  exercise(transform);
  misuse();
  return 0;
}
