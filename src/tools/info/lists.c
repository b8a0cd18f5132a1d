/* What the registry holds. */
#include <stdio.h>
#include <stdlib.h>

#include "coll/selection/fit.h"
#include "info.h"

int list_protocols(const char *operand)
{
    (void)operand;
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
    return EXIT_SUCCESS;
}
