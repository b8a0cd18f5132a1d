/* Reads the values on mpido-bench's command line. A function that returns false has appended the
 * reason to `error`. */
#ifndef BENCH_VALUES_H
#define BENCH_VALUES_H

#include <stdbool.h>

enum { MAX_CHOICES = 128, ERROR_MAX = 512 };

/* What a list option holds, in the order given: numbers, or indices into a table. */
typedef struct {
    int count;
    int values[MAX_CHOICES];
} Choices;

typedef struct {
    double min, max;
} Range;

/* Gives the name at an index of some table, or NULL just past its end. */
typedef const char *NameOf(int index);

/* Appends to `error`, and returns false. */
__attribute__((format(printf, 2, 3))) bool reject(char error[ERROR_MAX], const char *format, ...);

bool read_name(const char *text, NameOf *name_of, int *index, char error[ERROR_MAX]);
bool read_count(const char *text, int most, int *count, char error[ERROR_MAX]);
bool read_positive(const char *text, double *value, char error[ERROR_MAX]);
bool read_range(const char *text, Range *range, char error[ERROR_MAX]);

/* Both ignore a value that the list already has. */
bool choices_add(Choices *choices, int value, char error[ERROR_MAX]);
bool choices_add_name(Choices *choices, const char *text, NameOf *name_of, char error[ERROR_MAX]);

#endif
