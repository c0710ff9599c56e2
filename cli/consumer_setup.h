/* What the subcommands that start somebody's consumer share. */
#pragma once

#include "cli/listen.h"
#include "conformance/consumer/consumer.h"

/* Makes the certificates and the consumer's trust store, and fills in `world`, which borrows from `listen`.
 */
bool consumer_setup_worlds(const struct consumer *consumer, struct listen *listen,
                           struct world_options *world, GError **error);

/* How many scenarios to run at once. `asked` is the value of --jobs, or 0. */
int consumer_setup_jobs(const struct consumer *consumer, int asked);

/* These append to a command line that is to be shown, with a space first and with quotes where a shell needs
 * them. An option without a `value` is left out, and so is an empty command with its `--`. */
void append_word(GString *line, const char *word);
void append_option(GString *line, const char *option, const char *value);
void append_command(GString *line, char **words);
