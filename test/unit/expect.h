/* Trials as steps of a cmocka test. */
#ifndef EXPECT_H
#define EXPECT_H

#include "checker/trial.h"
#include "unit.h"

static inline Outcome expect_verdict(const Trial *trial, Fault expected)
{
    const Outcome outcome = run_trial(trial);
    if (outcome.verdict.fault != expected) {
        print_trial(trial);
        fail_msg("%s",
                 outcome.verdict.fault == NO_FAULT ? "no fault was found" : outcome.verdict.text);
    }
    return outcome;
}

/* The text is as in an MPIR_CVAR_<COLL>_MPIDO_INTRA_ALGORITHM. */
static inline void choose(Call *call, const char *text)
{
    MPIDO_Text error = {0};
    if (!MPIDO_Choice_parse(call->collective, text, &call->choice, &error))
        fail_msg("%s", error.chars);
}

#endif
