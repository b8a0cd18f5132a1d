/* mpido-info: what this build of the layer holds. It needs no mpiexec. */
#include <stdio.h>
#include <stdlib.h>

#include "coll/selection/fit.h"

enum { BAD_USAGE = 2 };

static const char USAGE[] = "usage: mpido-info --protocols\n"
                            "\n"
                            "  --protocols   a line each: COLLECTIVE PROTOCOL summary and limits\n";

static void list_protocols(void)
{
    for (int collective = 0; collective < MPIDO_COLLECTIVES; collective++) {
        for (int i = 0; i < MPIDO_protocol_count; i++) {
            const MPIDO_Protocol *protocol = MPIDO_protocols[i];
            if (!MPIDO_Collective_in(collective, protocol->collectives))
                continue;
            MPIDO_Text limits = {0};
            MPIDO_Describe_limits(protocol, collective, &limits);
            printf("%s %s %s%s\n", MPIDO_collective_names[collective], protocol->name,
                   protocol->summary, limits.chars);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--protocols") == 0) {
        list_protocols();
    } else if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        fputs(USAGE, stdout);
    } else {
        fputs(USAGE, stderr);
        return BAD_USAGE;
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
