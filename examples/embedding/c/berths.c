// Transforms its argument. With -DAHEAD_OF_TIME, it uses what `remold build berths.jolt.json -o berths.o`
// wrote.

#include <stdio.h>
#include <string.h>

#include "remold.h"
#ifdef AHEAD_OF_TIME
#include "berths.h"
#endif

int main(int count, char **arguments) {
  const char *record = count > 1 ? arguments[1] : "{}", *output;
  size_t length;
  RemoldTransform *transform = NULL;
  RemoldRunner *runner = NULL;

#ifdef AHEAD_OF_TIME
  RemoldError *error = remold_load(&remold_spec_berths, &transform);
#else
  const char *spec = "{berths: from_items(ships[*].[berth, name])}";
  RemoldError *error = remold_compile("jmespath", spec, strlen(spec), &transform);
#endif
  if (!error)
    error = remold_runner_new(transform, &runner);
  if (!error)
    error = remold_run(runner, record, strlen(record), &output, &length);

  int status = error != NULL;
  fprintf(error ? stderr : stdout, "%s\n", error ? error->message : output);
  remold_error_free(error);
  remold_runner_free(runner);
  remold_transform_free(transform);
  return status;
}
