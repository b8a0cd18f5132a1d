/* Output that is larger than the last-level cache, and so is written with non-temporal stores. */
#include "harness/harness.h"

static void every_collective(void)
{
    for (Collective collective = BCAST; !is_in(collective, NEIGHBORHOOD); collective++) {
        for (int way = 0; way < 3; way++) {
            case_run((Case){collective, way, MPI_COMM_WORLD,
                            .bytes = (collective == BCAST ? 4 : 2) * MiB + 360 + (size_t)way * 4,
                            .root = way, .in_place = way == 1, .seed = mix(options.seed, way),
                            .shapes = way == 2 ? CHEAP_SHAPES : 0});
            expect_layer(MPI_COMM_WORLD);
        }
    }
}

int main(int argc, char **argv)
{
    static const Scenario scenarios[] = {SCENARIO(every_collective)};
    return job_main(argc, argv, MPI_THREAD_SINGLE, scenarios, LENGTH(scenarios));
}
