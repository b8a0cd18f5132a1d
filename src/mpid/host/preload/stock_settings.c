/* The library's own settings that the layer gives way to, as far as the environment shows them. */
#include "host/preload/preload.h"

#include <stdlib.h>
#include <strings.h>

#include "coll/settings.h"

/* Returns the name, unless the variable is unset or has the value that changes nothing. */
static const char *if_set(const char *name, const char *neutral)
{
    const char *value = getenv(name);
    return value && *value && strcasecmp(value, neutral) != 0 ? name : NULL;
}

static const char *first_of(const char *one, const char *other)
{
    return one ? one : other;
}

static MPIDO_Fallback fallback(void)
{
    const char *value = getenv("MPIR_CVAR_COLLECTIVE_FALLBACK");
    if (value && strcasecmp(value, "error") == 0)
        return MPIDO_FALLBACK_ERROR;
    return value && strcasecmp(value, "print") == 0 ? MPIDO_FALLBACK_PRINT : MPIDO_FALLBACK_SILENT;
}

void MPIDO_preload_read_stock_settings(void)
{
    const char *tuning_file =
        first_of(if_set("MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE", ""),
                 first_of(if_set("MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE", ""),
                          if_set("MPIR_CVAR_CH4_POSIX_COLL_SELECTION_TUNING_JSON_FILE", "")));
#define READ(UPPER, lower)                                               \
    MPIDO_settings.stock_setting[MPIDO_##UPPER][MPIDO_BLOCKING] =        \
        first_of(if_set("MPIR_CVAR_" #UPPER "_INTRA_ALGORITHM", "auto"), \
                 first_of(if_set("I_MPI_ADJUST_" #UPPER, "0"), tuning_file));
    MPIDO_EACH_COLLECTIVE(READ)
    MPIDO_settings.fallback = fallback();
}
