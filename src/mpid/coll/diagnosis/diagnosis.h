/* What the argument check and the watch for stuck calls share. */
#ifndef MPIDO_DIAGNOSIS_H
#define MPIDO_DIAGNOSIS_H

#include "coll/request.h"
#include "host/diagnosis.h"

/* Their messages keep to tags of their own, since ranks that disagree draw different ones. */
typedef enum { MPIDO_CHECK_TAG, MPIDO_ROLL_CALL_TAG } MPIDO_Reserved_tag;

static inline int MPIDO_Diagnosis_tag(MPIDO_Reserved_tag tag)
{
    return MPIDO_host.first_tag + MPIDO_host.tags - MPIDO_RESERVED_TAGS + (int)tag;
}

/* Adds the like of "iallreduce" or "bcast_init". */
void MPIDO_Name_collective(MPIDO_Collective collective, MPIDO_Form form, MPIDO_Text *text);

/* Adds the like of "iallreduce on MPI_COMM_WORLD". */
void MPIDO_Name_call(const MPIDO_Request *request, MPIDO_Text *text);

#endif
