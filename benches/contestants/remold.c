// remold through its C interface. It speaks the protocol of protocol.rs, on one record a line.
//
//   contestant INPUT OUTPUT LANGUAGE SPEC    compiles the spec
//   contestant INPUT OUTPUT                  runs the object file that it is linked with

#define _GNU_SOURCE
#include "remold.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "timed.h"

typedef struct {
  char *start;
  size_t length, capacity;
} Bytes;

static void require(RemoldError *error) {
  if (error)
    errx(1, "%s", error->message);
}

static void *resized(void *memory, size_t size) {
  if (!(memory = realloc(memory, size)))
    err(1, "realloc");
  return memory;
}

static Bytes read_text(const char *path) {
  Bytes text = {0};
  FILE *file = fopen(path, "r");
  ssize_t length = file ? getdelim(&text.start, &text.capacity, '\0', file) : -1;
  if (length < 0)
    err(1, "%s", path);
  text.length = (size_t)length;
  fclose(file);
  return text;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Each record lies between one start and the next, less its newline.
static void pass(RemoldRunner *runner, char **starts, size_t records, Bytes *out) {
  out->length = 0;
  for (size_t at = 0; at < records; at++) {
    const char *result;
    size_t length;
    require(remold_run(runner, starts[at], (size_t)(starts[at + 1] - starts[at] - 1), &result, &length));
    size_t end = out->length + length + 1;
    if (end > out->capacity)
      out->start = resized(out->start, out->capacity = 2 * end);
    *(char *)mempcpy(out->start + out->length, result, length) = '\n';
    out->length = end;
  }
}

int main(int count, char **arguments) {
  RemoldTransform *transform;
  RemoldRunner *runner;
  if (count == 5) {
    Bytes spec = read_text(arguments[4]);
    require(remold_compile(arguments[3], spec.start, spec.length, &transform));
  } else if (count == 3) {
    require(remold_load(&remold_spec_timed, &transform));
  } else {
    errx(1, "usage: contestant INPUT OUTPUT [LANGUAGE SPEC]");
  }
  require(remold_runner_new(transform, &runner));

  Bytes input = read_text(arguments[1]), out = {0};
  char **starts = resized(NULL, (input.length + 1) * sizeof *starts);
  size_t records = 0;
  starts[0] = input.start;
  for (char *end; (end = strchr(starts[records], '\n'));)
    starts[++records] = end + 1;

  pass(runner, starts, records, &out);
  FILE *file = fopen(arguments[2], "w");
  if (!file || fwrite(out.start, 1, out.length, file) != out.length || fclose(file))
    err(1, "%s", arguments[2]);
  setlinebuf(stdout);
  puts("ready");

  for (double wanted; scanf("%lf", &wanted) == 1;) {
    double began = now(), passes = 0;
    for (; passes == 0 || now() - began < wanted; passes++)
      pass(runner, starts, records, &out);
    printf("%.9g\n", (now() - began) / passes);
  }
  return 0;
}
