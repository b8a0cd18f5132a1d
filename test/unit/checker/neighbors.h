/* The communicator's topology: a grid, or a random graph. Both have edges that are repeated, that
 * lead back to their own rank, or that lead nowhere. */
#ifndef CHECKER_NEIGHBORS_H
#define CHECKER_NEIGHBORS_H

/* Gives every rank its neighbors, and fills in the host's function for them. */
void neighbors_install(void);

#endif
