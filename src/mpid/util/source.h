/* The text of a file that is being read, and errors that point into it. */
#ifndef MPIDO_SOURCE_H
#define MPIDO_SOURCE_H

#include "util/base.h"
#include "util/text.h"

typedef struct {
    const char *name;
    const char *chars; /* need not end in a null */
    int64_t length;
    MPIDO_Text *error;
} MPIDO_Source;

/* Reads the file that `name` names, of up to 16 MiB, less any byte order mark. Unload it even after
 * a failure. */
bool MPIDO_Source_load(MPIDO_Source *source);
void MPIDO_Source_unload(MPIDO_Source *source);

/* Writes `NAME:LINE: cause` to the source's error, and returns false. Line 0 is left out. */
bool MPIDO_Source_fail(const MPIDO_Source *source, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
