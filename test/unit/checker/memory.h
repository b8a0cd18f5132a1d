/* Memory for the checker, and for the layer under it. The linker sends the layer's calls to its
 * pool here, where each block is counted, filled with junk, and cleared when it comes back. */
#ifndef CHECKER_MEMORY_H
#define CHECKER_MEMORY_H

#include "util/base.h"

/* Cleared. Ends the program if there is no memory. */
void *allocate(int64_t count, size_t size);

/* Frees the blocks that the layer still holds, and returns how many there were. */
int64_t reclaim_pool(void);

#endif
