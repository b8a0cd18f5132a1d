#include "protocol.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool initialized, found;
static int variable;
static MPI_T_pvar_session session;

void bench_protocol_open(void)
{
    int level;

    MPI_Query_thread(&level);
    initialized = MPI_T_init_thread(level, &level) == MPI_SUCCESS;
    if (!initialized)
        return;
    int error = MPI_T_pvar_get_index("mpido_last_protocol", MPI_T_PVAR_CLASS_GENERIC, &variable);
    found = error == MPI_SUCCESS && MPI_T_pvar_session_create(&session) == MPI_SUCCESS;
}

void bench_protocol_close(void)
{
    if (found)
        MPI_T_pvar_session_free(&session);
    if (initialized)
        MPI_T_finalize();
    initialized = found = false;
}

void bench_protocol_read(MPI_Comm comm, char name[BENCH_PROTOCOL_MAX])
{
    MPI_T_pvar_handle handle;
    int length;

    name[0] = '\0';
    if (!found ||
        MPI_T_pvar_handle_alloc(session, variable, &comm, &handle, &length) != MPI_SUCCESS)
        return;

    char *value = calloc((size_t)length + 1, 1);
    if (value && MPI_T_pvar_read(session, handle, value) == MPI_SUCCESS)
        snprintf(name, BENCH_PROTOCOL_MAX, "%s", value);
    free(value);
    MPI_T_pvar_handle_free(session, &handle);
}
