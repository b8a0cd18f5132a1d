/* The first thing that went wrong in a trial. */
#ifndef CHECKER_VERDICT_H
#define CHECKER_VERDICT_H

typedef enum {
    NO_FAULT,
    DEADLOCK,
    UNMATCHED_MESSAGE, /* or one whose two ends differ in length, or whose envelope is invalid */
    RACE,
    OVER_COST,
    CALL_FAILED,
    WRONG_RESULT,
    BITS_DIFFER,
    INPUT_CHANGED,
    GUARD_CHANGED,
    LEAK,
} Fault;

typedef struct {
    Fault fault;
    char text[256];
} Verdict;

extern Verdict verdict;

void convict(Fault fault, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
