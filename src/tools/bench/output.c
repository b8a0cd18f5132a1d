#include "output.h"

#include "sizes.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

const char *const format_names[FORMATS] = {"table", "csv", "json"};

enum { LIBRARY_MAX = 80 };

/* The first line of the library's version string, made fit for a table and for JSON. */
static void library_name(char name[LIBRARY_MAX])
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, used = 0;

    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (const char *c = version; *c && used < LIBRARY_MAX - 1; c++) {
        if (isgraph((unsigned char)*c) && !strchr("\"\\", *c))
            name[used++] = *c;
        else if (used > 0 && name[used - 1] != ' ')
            name[used++] = ' ';
    }
    name[used] = '\0';
}

/* The table */

#define TABLE_ROW "%-25s %10s  %-24s %12s %7s %7s  %s\n"

static void table_row(FILE *stream, const BenchCase *what, const BenchResult *result)
{
    char name[48], size[BENCH_SIZE_TEXT_MAX] = "-", median[32], spread[16], samples[16];
    char outstanding[32] = "", overlap[32] = "", notes[160];
    double range = result->upper_quartile - result->lower_quartile;

    snprintf(name, sizeof name, "%s%s%s", what->form == BENCH_NONBLOCKING ? "i" : "",
             what->collective->name, what->form == BENCH_PERSISTENT ? "_init" : "");
    if (what->type)
        bench_size_text(what->bytes, size);
    snprintf(median, sizeof median, "%.3f", 1e6 * result->median);
    snprintf(spread, sizeof spread, "%.0f%%", range > 0 ? 100 * range / result->median : 0);
    snprintf(samples, sizeof samples, "%d", result->samples);
    if (what->outstanding > 1)
        snprintf(outstanding, sizeof outstanding, ", %d outstanding", what->outstanding);
    if (!isnan(result->overlap))
        snprintf(overlap, sizeof overlap, ", %.0f%% overlap", 100 * result->overlap);
    snprintf(notes, sizeof notes, "%s%s%s%s%s%s%s%s", what->type ? what->type->name : "-",
             what->op ? " " : "", what->op ? what->op->name : "",
             what->in_place ? ", in place" : "",
             what->memory == BENCH_ALLOC_MEM ? ", alloc_mem" : "", outstanding, overlap,
             result->correct ? "" : ", WRONG RESULT");
    fprintf(stream, TABLE_ROW, name, size, *result->protocol ? result->protocol : "-", median,
            spread, samples, notes);
}

/* CSV and JSON: the same fields in the same order */

typedef struct {
    FILE *stream;
    enum { CSV_HEADER, CSV_ROW, JSON_OBJECT } style;
    int fields;
} Record;

/* Starts a field. False if its value is not to be written. */
static bool key(Record *record, const char *name, bool has_value)
{
    if (record->fields++)
        fputs(record->style == JSON_OBJECT ? ", " : ",", record->stream);
    if (record->style == CSV_HEADER)
        fputs(name, record->stream);
    if (record->style == JSON_OBJECT)
        fprintf(record->stream, "\"%s\": %s", name, has_value ? "" : "null");
    return has_value && record->style != CSV_HEADER;
}

static void text(Record *record, const char *name, const char *value)
{
    if (key(record, name, *value))
        fprintf(record->stream, record->style == JSON_OBJECT ? "\"%s\"" : "%s", value);
}

static void number(Record *record, const char *name, int decimals, double value)
{
    if (key(record, name, !isnan(value)))
        fprintf(record->stream, "%.*f", decimals, value);
}

static void truth(Record *record, const char *name, bool value)
{
    if (key(record, name, true))
        fputs(value ? "true" : "false", record->stream);
}

static void write_record(Record record, int ranks, const BenchCase *what, const BenchResult *result)
{
    text(&record, "collective", what->collective->name);
    text(&record, "form", bench_form_names[what->form]);
    number(&record, "bytes", 0, (double)what->bytes);
    text(&record, "type", what->type ? what->type->name : "");
    text(&record, "op", what->op ? what->op->name : "");
    truth(&record, "in_place", what->in_place);
    text(&record, "memory", what->type ? bench_memory_names[what->memory] : "");
    number(&record, "outstanding", 0, what->outstanding);
    number(&record, "ranks", 0, ranks);
    text(&record, "protocol", result->protocol);
    number(&record, "median_us", 4, 1e6 * result->median);
    number(&record, "min_us", 4, 1e6 * result->minimum);
    number(&record, "p25_us", 4, 1e6 * result->lower_quartile);
    number(&record, "p75_us", 4, 1e6 * result->upper_quartile);
    number(&record, "samples", 0, result->samples);
    number(&record, "batch", 0, result->batch);
    number(&record, "overlap_percent", 1, 100 * result->overlap);
    truth(&record, "correct", result->correct);
    number(&record, "line_us", 4, 1e6 * result->line);
}

void output_begin(Output *output)
{
    FILE *stream = output->stream;
    char library[LIBRARY_MAX];

    library_name(library);
    if (output->format == FORMAT_TABLE) {
        fprintf(stream, "# %s; ranks: %d\n", library, output->ranks);
        fprintf(stream, TABLE_ROW, "collective", "size", "protocol", "median (us)", "spread",
                "samples", "data");
    } else if (output->format == FORMAT_CSV) {
        write_record((Record){stream, CSV_HEADER, 0}, 0,
                     &(BenchCase){.collective = bench_collectives}, &(BenchResult){0});
        fputs("\n", stream);
    } else {
        fprintf(stream, "{\n  \"version\": 1,\n  \"library\": \"%s\",\n  \"results\": [", library);
    }
}

void output_row(Output *output, const BenchCase *what, const BenchResult *result)
{
    FILE *stream = output->stream;

    if (output->format == FORMAT_TABLE) {
        table_row(stream, what, result);
    } else if (output->format == FORMAT_CSV) {
        write_record((Record){stream, CSV_ROW, 0}, output->ranks, what, result);
        fputs("\n", stream);
    } else {
        fputs(output->rows ? ",\n    {" : "\n    {", stream);
        write_record((Record){stream, JSON_OBJECT, 0}, output->ranks, what, result);
        fputs("}", stream);
    }
    output->rows++;
    fflush(stream);
}

void output_end(Output *output)
{
    if (output->format == FORMAT_JSON)
        fputs("\n  ]\n}\n", output->stream);
}
