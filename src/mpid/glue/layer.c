#include "glue/layer.h"

#include "observe/observers.h"
#include "runtime/misspelt.h"
#include "runtime/repeat.h"
#include "transport/link/link.h"

MPIDO_Status MPIDO_Layer_is_wanted(int rank, const MPIDO_Text *error, bool *wanted)
{
    double ranks = MPIDO_settings.enabled || *error->chars;
    const MPIDO_Status status = MPIDO_host.world_sum(&ranks, 1);
    *wanted = status == MPIDO_OK && ranks > 0;
    if (!*wanted && rank == 0)
        MPIDO_Misspelt_warn();
    return status;
}

MPIDO_Status MPIDO_Layer_start(const MPIDO_Node_map *nodes, MPIDO_Text *error)
{
    const MPIDO_Status status = MPIDO_Job_init(nodes, error);
    return status == MPIDO_OK && MPIDO_settings.enabled ? MPIDO_Observe_init() : status;
}

MPIDO_Status MPIDO_Layer_init(const MPIDO_Node_map *nodes, MPIDO_Text *error)
{
    bool wanted;
    const MPIDO_Status status = MPIDO_Layer_is_wanted(nodes->rank, error, &wanted);
    return wanted ? MPIDO_Layer_start(nodes, error) : status;
}

void MPIDO_Layer_conclude(void)
{
    MPIDO_Observe_conclude(MPIDO_host.world());
    MPIDO_Links_conclude();
}

void MPIDO_Layer_finalize(void)
{
    MPIDO_Observe_finalize();
    MPIDO_Job_finalize();
}

void MPIDO_Layer_error_text(MPIDO_Status status, const char *reason, MPIDO_Text *text)
{
    MPIDO_Text_add(text, "mpido: %s", MPIDO_Status_text(status));
    if (reason && *reason)
        MPIDO_Text_add(text, ": %s", reason);
}

bool MPIDO_Layer_write_variable(const MPIDO_Variable *variable, const void *value)
{
    const char *text = value;
    if (variable->kind == MPIDO_VARIABLE_SWITCH)
        text = *(const int *)value ? "1" : "0";
    MPIDO_Text error = {0};
    const bool valid = MPIDO_Variable_set(variable, text, &error);
    if (!valid)
        MPIDO_Say("%s", error.chars);
    return valid;
}

void MPIDO_Layer_settings_changed(void)
{
    MPIDO_Repeats_forget();
    MPIDO_Tables_forget(MPIDO_live_requests > 0);
}
