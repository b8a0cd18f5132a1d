#include "options.h"

/* configure defines it, but these sources can also be compiled by hand. */
#ifndef PACKAGE_VERSION
#define PACKAGE_VERSION "unknown"
#endif

static const char HELP[] =
    "Usage: mpiexec -n RANKS mpido-bench [OPTION]... [CASE]...\n"
    "Checks and times MPI collectives, and names the protocol that mpido chose.\n"
    "\n"
    "Cases (default: allreduce):\n"
    "  barrier bcast gather gatherv scatter scatterv allgather allgatherv alltoall\n"
    "  alltoallv alltoallw reduce allreduce reduce_scatter reduce_scatter_block scan\n"
    "  exscan neighbor_allgather neighbor_allgatherv neighbor_alltoall\n"
    "  neighbor_alltoallv neighbor_alltoallw\n"
    "  iNAME, NAME_init    one of those in its nonblocking or persistent form\n"
    "  all                 those 22\n"
    "  dup                 MPI_Comm_dup, an 8-byte allreduce and MPI_Comm_free\n"
    "  split               MPI_Comm_split, a 64-byte bcast and MPI_Comm_free\n"
    "  pingpong            a message's round trip, through all ranks in turn\n"
    "  init                MPI_Init\n"
    "  floor_line          a bare exchange of cache lines\n"
    "  floor_copy          a bcast between buffers that all ranks map, without MPI\n"
    "  floor_sum           an allreduce likewise\n"
    "\n"
    "Patterns of applications, which also take the forms iNAME and NAME_init:\n"
    "  cart_allgather cart_allgatherv cart_alltoall cart_alltoallv cart_alltoallw\n"
    "                      the neighborhood collectives on a periodic Cartesian ring\n"
    "  ring_alltoallv      alltoallv with data for the next rank only\n"
    "  inter_allreduce     allreduce on an intercommunicator of the two halves\n"
    "  transpose           alltoallw of subarrays\n"
    "  column_bcast        bcast of a column of a matrix\n"
    "  allreduce_read, alltoall_read\n"
    "                      the call, and a read of its result\n"
    "  allreduce_user, allreduce_max_in_place, allreduce_maxloc\n"
    "                      allreduce with that op\n"
    "\n"
    "Endings for a case, as in allreduce_init_after_8000_requests:\n"
    "  _after_N_comms      on a communicator made after N used ones that stay alive\n"
    "  _after_N_requests   after N used persistent requests that stay alive\n"
    "\n"
    "Options (a LIST has commas; every combination is measured):\n"
    "  --grid[=NAME]       add the cases of a grid: standard (default; 62 points),\n"
    "                      applications (61 points, at 64,4K,256K,4M), or\n"
    "                      between-nodes (29 points, at 8,1K,64K,1M)\n"
    "  --sizes LIST        bytes per block (default: 8,1K,64K,1M,16M); each is a size\n"
    "                      or a range: 8:1M doubles, 8:1M:x4, 1K:8K:+512, and\n"
    "                      8:1M:fine has three odd sizes in each doubling\n"
    "  --types LIST        double (default), float, int32, int64, byte, strided,\n"
    "                      double_int\n"
    "  --ops LIST          sum (default), prod, min, max, band, bor, bxor, user,\n"
    "                      maxloc\n"
    "  --forms LIST        blocking (default), nonblocking, persistent\n"
    "  --memory LIST       buffers from malloc (default) or alloc_mem\n"
    "  --in-place          pass MPI_IN_PLACE where the collective accepts it\n"
    "  --outstanding LIST  start this many calls, then wait; gives the time per call\n"
    "  --overlap           also sleep between start and wait; gives the share hidden\n"
    "  --sleep FACTOR      --overlap, sleeping FACTOR times the call's time, not once\n"
    "  --time SECONDS      sampling time for each point (default: 0.02)\n"
    "  --samples N         fewest samples for each point (default: 5)\n"
    "  --await-line MIN:MAX\n"
    "                      before each point, wait up to 3 s until exchanging a\n"
    "                      cache line takes so many microseconds\n"
    "  --format NAME       table (default), csv or json\n"
    "  --output FILE       write there, not to standard output\n"
    "  --version           print the version of mpido\n"
    "  --help              print this text\n"
    "\n"
    "--outstanding and --overlap make nonblocking the default form.\n"
    "Exit status: 0, 1 if a result was wrong or a point could not run, 2 for bad usage.\n";

void options_help(FILE *stream)
{
    fputs(HELP, stream);
}

void options_version(FILE *stream)
{
    fputs("mpido-bench (mpido) " PACKAGE_VERSION "\n", stream);
}
