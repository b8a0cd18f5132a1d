/* The property that libFuzzer and test_rules hold both readers to. */
#ifndef FUZZ_RULES_H
#define FUZZ_RULES_H

#include <stddef.h>
#include <stdint.h>

/* Aborts unless the text gives an error on one line that names the file, or rules that can be
 * written and read back as they were. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
