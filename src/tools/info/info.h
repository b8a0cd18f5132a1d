/* The commands of mpido-info. Each gets its operand, or NULL, and returns the exit status. */
#ifndef MPIDO_INFO_H
#define MPIDO_INFO_H

enum { BAD_USAGE = 2 };

/* The value of an option in main.c's table that is no command, or NULL if it was not given. */
const char *info_option(const char *name);

int list_protocols(const char *operand);
int show_fabric(const char *operand);

#endif
