/* Proves things of the schedules themselves, whichever order they happen to run in. The linker
 * sends the start of each here, where it is searched for races and copied. Once all ranks have
 * started theirs, the copies are run together with every send a rendezvous that takes one step.
 * They must all end, within the steps and bytes that the protocol states. */
#ifndef CHECKER_REPLAY_H
#define CHECKER_REPLAY_H

/* Replays the schedules that only some ranks have started. */
void replay_the_rest(void);

#endif
