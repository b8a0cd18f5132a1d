/* mpido-bench: checks and times collectives. It is a plain MPI program, so that the same source
 * measures any library:  mpicc -O2 -o mpido-bench *.c -ljson-c -lm  */
#include "options.h"
#include "output.h"
#include "plan.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <threads.h>

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE };

typedef struct {
    const Options *options;
    BenchTeam team;
    BenchBuffers buffers;
    Output output; /* has a stream on rank 0 only */
    int status;
} Session;

static const double STEADY_WITHIN = 1.5;

/* A hypervisor places a core anew when it wakes, so sleeping brings a rare placement sooner.
 * Returns the last time of a line's exchange, which is the same on all ranks. */
static double await_line(BenchTeam *team, Range wanted)
{
    enum { NAPS = 150, NAP_NANOSECONDS = 20 * 1000 * 1000 };
    double line = bench_team_line_time(team);

    for (int naps = wanted.max > 0 ? NAPS : 0;
         naps > 0 && (line * 1e6 < wanted.min || line * 1e6 > wanted.max); naps--) {
        thrd_sleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        line = bench_team_line_time(team);
    }
    return line;
}

static void measure_case(const BenchCase *what, void *context)
{
    Session *session = context;
    BenchResult result;
    const double before = await_line(&session->team, session->options->awaited_line);
    const char *problem =
        bench_measure(&session->team, &session->buffers, what, &session->options->effort, &result);
    const double after = bench_team_line_time(&session->team);

    if (fmax(before, after) < STEADY_WITHIN * fmin(before, after))
        result.line = (before + after) / 2;
    if (!problem && session->output.stream)
        output_row(&session->output, what, &result);
    if (!problem && !result.correct)
        problem = "wrong result";
    if (!problem)
        return;

    char name[OUTPUT_NAME_MAX];
    output_name(what, name);
    session->status = STATUS_FAILED;
    if (session->team.rank == 0)
        fprintf(stderr, "mpido-bench: %s %s of %zu bytes: %s\n", bench_form_names[what->form], name,
                what->bytes, problem);
}

/* A process can initialize MPI only once, so this is a single sample. */
static void report_init(Session *session, double seconds)
{
    const BenchCase what = {.collective = &(BenchCollective){.name = "init"}, .outstanding = 1};
    BenchResult result = {.samples = 1, .batch = 1, .overlap = NAN, .line = NAN, .correct = true};

    result.median = bench_team_max(&session->team, seconds);
    result.minimum = result.lower_quartile = result.upper_quartile = result.median;
    if (session->output.stream)
        output_row(&session->output, &what, &result);
}

static void report_unwritable(const char *path)
{
    fprintf(stderr, "mpido-bench: cannot write %s: %s\n", path ? path : "the output",
            strerror(errno));
}

static bool open_output(Session *session)
{
    const char *path = session->options->output;
    Output *output = &session->output;

    *output = (Output){.stream = path ? fopen(path, "w") : stdout,
                       .format = session->options->format,
                       .ranks = session->team.size};
    if (output->stream)
        output_begin(output);
    else
        report_unwritable(path);
    return output->stream;
}

static void close_output(Session *session)
{
    FILE *stream = session->output.stream;

    output_end(&session->output);
    if (fflush(stream) != 0 || ferror(stream)) {
        report_unwritable(session->options->output);
        session->status = STATUS_FAILED;
    }
    if (stream != stdout)
        fclose(stream);
}

static int measure_all(const Options *options, double init_seconds)
{
    Session session = {.options = options};

    bench_protocol_open();
    bench_team_open(&session.team, MPI_COMM_WORLD);
    if (bench_team_any(&session.team, session.team.rank == 0 && !open_output(&session))) {
        session.status = STATUS_USAGE;
    } else {
        if (options->init)
            report_init(&session, init_seconds);
        plan_each(options, measure_case, &session);
    }
    if (session.output.stream)
        close_output(&session);
    bench_buffers_release(&session.buffers);
    bench_team_close(&session.team);
    bench_protocol_close();
    return session.status;
}

int main(int argc, char **argv)
{
    static Options options;
    int rank, status = STATUS_OK;

    /* Before MPI_Init, which may fail outside a job. */
    const bool understood = options_parse(&options, argc, argv);
    if (options.version) {
        options_version(stdout);
        return fflush(stdout) == 0 ? STATUS_OK : STATUS_FAILED;
    }

    double start = bench_now();
    MPI_Init(&argc, &argv);
    double init_seconds = bench_now() - start;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!understood) {
        status = STATUS_USAGE;
        if (rank == 0)
            fprintf(stderr, "mpido-bench: %s\nTry 'mpido-bench --help'.\n", options.error);
    } else if (!options.help) {
        status = measure_all(&options, init_seconds);
    } else if (rank == 0) {
        options_help(stdout);
    }
    MPI_Finalize();
    return status;
}
