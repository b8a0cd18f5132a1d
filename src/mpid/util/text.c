#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void MPIDO_Text_add(MPIDO_Text *text, const char *format, ...)
{
    const size_t used = strlen(text->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->chars + used, sizeof text->chars - used, format, arguments);
    va_end(arguments);
}

/* FNV-1a. */
uint64_t MPIDO_Text_digest(const char *chars)
{
    uint64_t digest = UINT64_C(0xcbf29ce484222325);
    for (; *chars; chars++)
        digest = (digest ^ (unsigned char)*chars) * UINT64_C(0x100000001b3);
    return digest;
}
