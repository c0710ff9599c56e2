/* What the subcommands share. Each is a file that defines one command_NAME function. */
#pragma once

#include "base/fail.h"

/* `argv[0]` is the subcommand's name. Returns the exit status. */
typedef int command_main(int argc, char **argv);

command_main command_run, command_serve, command_send, command_resend, command_conform, command_explore,
    command_ctl, command_explain, command_import, command_find, command_init, command_check, command_schema,
    command_report;

struct command_usage {
    const char *operands; /* such as "[PATH...]" */
    const char *example;  /* a whole command line, for --help */
    int min_operands;
    int max_operands; /* -1 for any number */
};

/* Reads the options of `options`, which ends with {0}, and leaves the operands from `(*argv)[1]` on. Whatever
 * follows `--` is an operand. Prints the help and exits for --help; a wrong call is FAIL_INPUT. */
bool command_parse(const struct command_usage *usage, const GOptionEntry *options, int *argc, char ***argv,
                   GError **error);

/* Prints the error and returns its exit status. */
int command_fail(const GError *error);
