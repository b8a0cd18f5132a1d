/* Asks mpido, through MPI_T, which protocol it ran. */
#ifndef BENCH_PROTOCOL_H
#define BENCH_PROTOCOL_H

#include <mpi.h>

enum { BENCH_PROTOCOL_MAX = 64 };

/* Call these once each, after MPI_Init and before MPI_Finalize. */
void bench_protocol_open(void);
void bench_protocol_close(void);

/* The protocol of the last collective on `comm`; empty if the library does not say. */
void bench_protocol_read(MPI_Comm comm, char name[BENCH_PROTOCOL_MAX]);

#endif
