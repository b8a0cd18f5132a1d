#include "coll/describe.h"

void MPIDO_Bcast(MPIDO_Request *request, void *buffer, int64_t count, MPIDO_Handle type, int root)
{
    MPIDO_Call *call = &request->call;
    call->root = root;
    call->send = call->recv = MPIDO_Describe_one(request, buffer, count, type);
    MPIDO_Describe_size(request, call->recv.data.bytes);
}
