/* cmocka, after the headers that it needs. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline bool is_full(void)
{
    const char *full = getenv("MPIDO_TEST_FULL");
    return full && *full && strcmp(full, "0") != 0;
}

#endif
