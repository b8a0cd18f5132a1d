/* The settings that a job started from this shell would have. */
#include <stdio.h>
#include <strings.h>

#include "coll/selection/rules.h"
#include "coll/settings.h"
#include "info.h"

static bool is_set(const char *name)
{
    const char *value = MPIDO_Variable_in_environment(name);
    return *value && strcasecmp(value, "auto") != 0;
}

/* MPICH's persistent forms read the nonblocking form's variable. */
#define ALGORITHMS(UPPER, lower)                                                      \
    {"MPIR_CVAR_" #UPPER "_INTRA_ALGORITHM", "MPIR_CVAR_I" #UPPER "_INTRA_ALGORITHM", \
     "MPIR_CVAR_" #UPPER "_POSIX_INTRA_ALGORITHM"},

static const char *stock_setting(MPIDO_Collective collective, MPIDO_Form form)
{
    static const char *const algorithms[MPIDO_COLLECTIVES][3] = {MPIDO_EACH_COLLECTIVE(ALGORITHMS)};
    const bool has_posix = form == MPIDO_BLOCKING && collective <= MPIDO_ALLREDUCE;
    const char *const names[] = {
        algorithms[collective][has_posix ? 2 : form != MPIDO_BLOCKING],
        algorithms[collective][form != MPIDO_BLOCKING],
        "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE",
        "MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE",
        "MPIR_CVAR_CH4_POSIX_COLL_SELECTION_TUNING_JSON_FILE",
    };
    for (int i = 0; i < MPIDO_LENGTH(names); i++)
        if (is_set(names[i]))
            return names[i];
    return NULL;
}

bool load_settings(void)
{
    MPIDO_Text error = {0};
    if (MPIDO_Settings_load(&error))
        return true;
    fprintf(stderr, "mpido-info: %s\n", error.chars);
    return false;
}

bool load_rules(const char *path)
{
    MPIDO_Text error = {0};
    if (MPIDO_Rules_load(path, &MPIDO_user_rules, &error))
        return true;
    fprintf(stderr, "%s\n", error.chars);
    return false;
}

bool load_environment(void)
{
    if (!load_settings())
        return false;
    MPIDO_settings.verbose = false;
    for (int collective = 0; collective < MPIDO_COLLECTIVES; collective++)
        for (int form = 0; form < MPIDO_FORMS; form++)
            MPIDO_settings.stock_setting[collective][form] = stock_setting(collective, form);
    char *path = MPIDO_settings.rules_file;
    if (info_option("rules"))
        snprintf(path, MPIDO_LONGEST_PATH, "%s", info_option("rules"));
    return !*path || load_rules(path);
}
