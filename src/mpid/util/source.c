#include "util/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

bool MPIDO_Source_fail(const MPIDO_Source *source, int line, const char *format, ...)
{
    MPIDO_Text cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.chars, sizeof cause.chars, format, arguments);
    va_end(arguments);
    for (char *quoted = cause.chars; *quoted; quoted++)
        if (iscntrl((unsigned char)*quoted))
            *quoted = '?';
    MPIDO_Text_add(source->error, line ? "%.500s:%d" : "%.500s", source->name, line);
    MPIDO_Text_add(source->error, ": %s", cause.chars);
    return false;
}
