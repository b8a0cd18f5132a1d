#include "util/source.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 16 << 20 };

static bool take_text(MPIDO_Source *source, char *chars, size_t length)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (length > LARGEST_FILE)
        return MPIDO_Source_fail(source, 0, "the file is larger than 16 MiB");
    if (memchr(chars, '\0', length))
        return MPIDO_Source_fail(source, 1, "the file has null bytes; save it as text, in UTF-8");
    if (length >= strlen(mark) && memcmp(chars, mark, strlen(mark)) == 0)
        memset(chars, ' ', strlen(mark));
    for (size_t i = 0; i + 1 < length; i++)
        if (chars[i] == '\r' && chars[i + 1] != '\n')
            chars[i] = '\n';
    source->length = (int64_t)length;
    return true;
}

bool MPIDO_Source_load(MPIDO_Source *source)
{
    char *chars = malloc(LARGEST_FILE + 1); /* only the pages that are filled take up memory */
    FILE *file = chars ? fopen(source->name, "re") : NULL;
    const size_t length = file ? fread(chars, 1, LARGEST_FILE + 1, file) : 0;
    const bool was_read = file && !ferror(file);
    if (!was_read)
        MPIDO_Source_fail(source, 0, "%s", strerror(errno));
    if (file)
        fclose(file);
    source->chars = chars;
    return was_read && take_text(source, chars, length);
}

void MPIDO_Source_unload(MPIDO_Source *source)
{
    free((void *)source->chars);
    source->chars = NULL;
}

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
