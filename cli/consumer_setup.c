#include "cli/consumer_setup.h"

#include "base/tls.h"

/* A scenario spends much of its time waiting for the consumer to come back. */
enum { JOBS_PER_PROCESSOR = 2 };

bool consumer_setup_worlds(const struct consumer *consumer, struct listen *listen,
                           struct world_options *world, GError **error)
{
    world->live = true;
    listen->for_any_date = consumer->clock == CONSUMER_CLOCK_VIRTUAL;
    return listen_prepare(listen, NULL, world, error) &&
           tls_save_trust_store(listen->tls, consumer->trust_store, error);
}

/* One that has a database of its own cannot run twice at once. */
int consumer_setup_jobs(const struct consumer *consumer, int asked)
{
    bool shares_state = node_get(consumer->file, "reset") || node_get(consumer->file, "observe");
    int jobs = asked != 0 ? asked : JOBS_PER_PROCESSOR * (int)g_get_num_processors();
    return shares_state ? MIN(jobs, 1) : jobs;
}

void append_word(GString *line, const char *word)
{
    bool is_plain = *word && strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./,=:") == strlen(word);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(line, " %s", quoted);
}

void append_option(GString *line, const char *option, const char *value)
{
    if (!value)
        return;
    append_word(line, option);
    append_word(line, value);
}

void append_command(GString *line, char **words)
{
    g_string_append(line, *words ? " --" : "");
    for (; *words; words++)
        append_word(line, *words);
}
