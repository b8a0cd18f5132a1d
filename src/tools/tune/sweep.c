#include "sweep.h"

#include <math.h>

#include "info/question.h"
#include "steer.h"

enum {
    SAMPLES = 3,
    TIMINGS_PER_POINT = 100, /* with a share for the crossovers and the gain */
    GAIN_ROUNDS = 3,
    LONG_MESSAGE = 16 << 10,
};

static const double SHORTEST_TIMING = 2e-4, LONGEST_TIMING = 2e-3; /* seconds */
static const double FAR_BEHIND = 3, CLOSE_ENOUGH = 1.5;            /* ratios of times; of sizes */

static const double GRACE_SECONDS = 0.1;

/* The shares of the time by which the first two steps end. */
static const double SIZES_END = 0.7, CROSSOVERS_END = 0.85;

static void enter_built_in(const Curve *curve, Point *point)
{
    Question question = plain_question(curve->collective, curve->form);
    question.ranks = curve->shape.ranks;
    question.nodes = curve->shape.nodes;
    question.ranks_per_node = curve->shape.ranks_per_node;
    question.bytes = point->bytes;
    const MPIDO_Candidate *chosen = answer_question(&question).chosen;
    point->built_in =
        chosen ? race_enter(point, (MPIDO_Choice){chosen->protocol, chosen->tuning}) : NOBODY;
}

static const MPIDO_Choice *choice_at(const Point *point)
{
    return &point->timings[point->chosen].choice;
}

static double lag_at(const Point *point, const MPIDO_Protocol *protocol)
{
    return point_best_time(point, protocol) / point->timings[point->chosen].seconds;
}

/* Long calls are costly, so a protocol leaves if it is far behind and has stopped catching up. */
static bool is_hopeless(const Curve *curve, const MPIDO_Protocol *protocol)
{
    if (curve->count < 2)
        return false;
    const Point *last = &curve->points[curve->count - 1];
    const double lag = lag_at(last, protocol);
    return last->bytes >= LONG_MESSAGE && lag > FAR_BEHIND && lag >= lag_at(last - 1, protocol);
}

/* Returns how many of the layer's protocols have entered. */
static int enter_protocols(Track *track, Point *point)
{
    const Curve *curve = track->curve;
    int entered = 0;
    for (int i = 0; i <= MPIDO_protocol_count && !track->problem; i++) {
        const MPIDO_Choice plain = {.protocol = MPIDO_Protocol_at(i)};
        if (MPIDO_Collective_in(curve->collective, plain.protocol->collectives) &&
            !track_distrusts(track, plain.protocol) && !is_hopeless(curve, plain.protocol) &&
            race_admits(track, point->bytes, &plain)) {
            race_enter(point, plain);
            entered += plain.protocol != &MPIDO_mpir;
        }
    }
    return entered;
}

/* False if the point could not be measured, or leaves nothing to choose, which empties the curve.
 */
static bool add_point(Track *track, const Point *point)
{
    Curve *curve = track->curve;
    if (track->problem)
        return false;
    curve_insert(curve, point);
    for (Point *known = curve->points; known < curve->points + curve->count; known++)
        for (Timing *timing = known->timings; timing < known->timings + known->count; timing++)
            if (track_distrusts(track, timing->choice.protocol))
                timing->seconds = INFINITY;
    curve_decide(curve);
    if (curve->points->chosen == NOBODY)
        curve->count = 0;
    return curve->count > 0;
}

static bool measure_size(Track *track, int64_t bytes)
{
    const Curve *curve = track->curve;
    Point point = {.bytes = bytes};
    if (enter_protocols(track, &point) == 0 && curve->count == 0)
        return false;
    enter_built_in(curve, &point);
    if (curve->count > 0)
        race_enter(&point, *choice_at(&curve->points[curve->count - 1]));
    race_run(track, &point, !MPIDO_Collective_in(curve->collective, MPIDO_FOR_UNSIZED));
    return add_point(track, &point);
}

/* Short of time, it leaves out every other size, and then the longest. */
static void measure_sizes(Track *track)
{
    const Curve *curve = track->curve;
    double left = track_seconds_left(track);
    for (int i = 0; i < curve->size_count && measure_size(track, curve->sizes[i]);) {
        const double before = left, sizes_left = curve->size_count - 1 - i;
        const Point *last = &curve->points[curve->count - 1];
        left = track_seconds_left(track);
        i += (before - left) * sizes_left > left && sizes_left >= 2 &&
                     are_neighbors(last->bytes, curve->sizes[i + 2])
                 ? 2
                 : 1;
        const bool grows =
            i < curve->size_count &&
            last->timings[last->chosen].seconds * SAMPLES * 2 > track->effort.seconds;
        if ((before - left) * (grows ? (double)curve->sizes[i] / (double)last->bytes / 2 : 1) >
            left)
            return;
    }
}

/* The point before the widest gap in which the choice changes, or NULL. */
static const Point *widest_crossover(const Curve *curve)
{
    const Point *widest = NULL;
    double most = CLOSE_ENOUGH;
    for (const Point *point = curve->points; point + 1 < curve->points + curve->count; point++) {
        const int64_t low = point->bytes, high = point[1].bytes;
        if (!MPIDO_Choice_equal(choice_at(point), choice_at(point + 1)) &&
            are_neighbors(low, high) && size_between(low, high) < high &&
            (double)high / (double)low > most) {
            most = (double)high / (double)low;
            widest = point;
        }
    }
    return widest;
}

static void find_crossovers(Track *track)
{
    const Curve *curve = track->curve;
    const Point *before;
    while ((before = widest_crossover(curve)) && curve->count < MOST_POINTS &&
           track_seconds_left(track) > 0) {
        Point point = {.bytes = size_between(before->bytes, before[1].bytes)};
        race_enter(&point, *choice_at(before));
        race_enter(&point, *choice_at(before + 1));
        enter_built_in(curve, &point);
        race_run(track, &point, false);
        if (!add_point(track, &point))
            return;
    }
}

static bool was_planned(const Curve *curve, int64_t bytes)
{
    for (int i = 0; i < curve->size_count; i++)
        if (curve->sizes[i] == bytes)
            return true;
    return false;
}

/* Afresh, since the times by which a choice won flatter it. */
static void measure_gain(Track *track)
{
    Curve *curve = track->curve;
    double over_rules = 0, over_stock = 0;
    int sizes = 0;
    for (const Point *point = curve->points; point < curve->points + curve->count; point++) {
        if (!was_planned(curve, point->bytes))
            continue;
        double rules[GAIN_ROUNDS], stock[GAIN_ROUNDS];
        int rounds = 0;
        do {
            rules[rounds] = race_time(track, point->bytes, &(MPIDO_Choice){0});
            const double tuned = race_time(track, point->bytes, choice_at(point));
            stock[rounds] =
                race_time(track, point->bytes, &(MPIDO_Choice){.protocol = &MPIDO_mpir}) / tuned;
            rules[rounds] /= tuned;
        } while (++rounds < GAIN_ROUNDS && track_seconds_left(track) > 0);
        over_rules += log(median_of(rules, rounds));
        over_stock += log(median_of(stock, rounds));
        sizes++;
        if (track_seconds_left(track) < -GRACE_SECONDS)
            break;
    }
    curve->gain = sizes && isfinite(over_rules) ? exp(over_rules / sizes) : 0;
    curve->gain_over_stock = sizes && isfinite(over_stock) ? exp(over_stock / sizes) : 0;
}

bool sweep_curve(BenchTeam *team, BenchBuffers *buffers, Curve *curve, double seconds)
{
    const double start = bench_now(), each = seconds / curve->size_count / TIMINGS_PER_POINT;
    Track track = {
        .team = team,
        .buffers = buffers,
        .curve = curve,
        .effort = {.seconds = fmin(fmax(each, SHORTEST_TIMING), LONGEST_TIMING),
                   .samples = SAMPLES},
        .deadline = start + SIZES_END * seconds,
    };
    /* On a new communicator, the protocol that the layer names is never that of an older call. */
    MPI_Comm whole = team->comm;
    MPI_Comm_dup(whole, &team->comm);
    measure_sizes(&track);
    if (track.problem && team->rank == 0)
        fprintf(stderr, "mpido-tune: %s stops short: %s\n",
                MPIDO_collective_names[curve->collective], track.problem);
    track.problem = NULL;
    track.deadline = start + CROSSOVERS_END * seconds;
    find_crossovers(&track);
    track.deadline = start + seconds;
    measure_gain(&track);
    steer_force(curve->collective, &(MPIDO_Choice){0});
    MPI_Comm_free(&team->comm);
    team->comm = whole;
    return !track.saw_wrong_result;
}
