/* In a file that includes this, every product is rounded before it is added. Only some processors
 * can fuse the two steps, and their results would differ from the others' in the last bit. */
#ifndef MPIDO_KERNEL_UNFUSED_H
#define MPIDO_KERNEL_UNFUSED_H

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

#endif
