#include "values.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool reject(char error[ERROR_MAX], const char *format, ...)
{
    size_t used = strlen(error);
    va_list arguments;

    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it loses va_start between files */
    vsnprintf(error + used, ERROR_MAX - used, format, arguments);
    va_end(arguments);
    return false;
}

bool read_name(const char *text, NameOf *name_of, int *index, char error[ERROR_MAX])
{
    for (*index = 0; name_of(*index); ++*index)
        if (strcmp(text, name_of(*index)) == 0)
            return true;
    for (int i = 0; name_of(i); i++)
        reject(error, "%s%s", i == 0 ? "expected " : name_of(i + 1) ? ", " : " or ", name_of(i));
    return false;
}

bool read_count(const char *text, int most, int *count, char error[ERROR_MAX])
{
    char *end;
    long value = strtol(text, &end, 10);

    *count = (int)value;
    if (*end || value < 1 || value > most)
        return reject(error, "expected a whole number from 1 to %d", most);
    return true;
}

bool read_positive(const char *text, double *value, char error[ERROR_MAX])
{
    char *end;

    *value = strtod(text, &end);
    if (*end || !(*value > 0 && *value <= 1000))
        return reject(error, "expected a number above 0, up to 1000");
    return true;
}

bool read_range(const char *text, Range *range, char error[ERROR_MAX])
{
    char *colon, *end = NULL;

    range->min = strtod(text, &colon);
    if (colon > text && *colon == ':')
        range->max = strtod(colon + 1, &end);
    return (end && *end == '\0' && range->min >= 0 && range->min < range->max) ||
           reject(error, "expected MIN:MAX, with MIN below MAX");
}

bool choices_add(Choices *choices, int value, char error[ERROR_MAX])
{
    for (int i = 0; i < choices->count; i++)
        if (choices->values[i] == value)
            return true;
    if (choices->count == MAX_CHOICES)
        return reject(error, "too many values");
    choices->values[choices->count++] = value;
    return true;
}

bool choices_add_name(Choices *choices, const char *text, NameOf *name_of, char error[ERROR_MAX])
{
    int index;

    return read_name(text, name_of, &index, error) && choices_add(choices, index, error);
}
