/* orgsim conform: runs the conformance suite against somebody's consumer. */
#include "base/instant.h"
#include "base/json_text.h"
#include "cli/command.h"
#include "cli/consumer_setup.h"
#include "conformance/suite.h"
#include "sim/org.h"

#define BUNDLED_SUITE "scenarios/conformance"

struct conform {
    struct suite_options options;
    char *standard, *features, *file, *suite, *within, *start_timeout, *clock;
    gboolean attach;
    struct listen listen;

    struct consumer *consumer;
    struct world_options world_options;
    struct world *world; /* of the trial start; an attached consumer stays in it */
};

static void conform_clear(struct conform *conform)
{
    g_clear_pointer(&conform->world, world_free);
    listen_clear(&conform->listen);
    g_clear_pointer(&conform->consumer, consumer_free);
    suite_options_clear(&conform->options);
    char *texts[] = {conform->standard, conform->features,      conform->file, conform->suite,
                     conform->within,   conform->start_timeout, conform->clock};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

static bool parse(struct conform *conform, int *argc, char ***argv, GError **error)
{
    static const struct command_usage usage = {
        "[-- COMMAND...]", "orgsim conform --features pubsub,cdc -- node consumer.js", 0, -1};
    const GOptionEntry own[] = {
        {"standard", 0, 0, G_OPTION_ARG_STRING, &conform->standard,
         "at-least-once (the default), at-most-once or skyvva", "NAME"},
        {"features", 0, 0, G_OPTION_ARG_STRING, &conform->features,
         "Any of pubsub,cometd,cdc,managed,query,reconciles,nightly; by default the transport it uses, or "
         "all for "
         "skyvva",
         "LIST"},
        {"consumer", 0, 0, G_OPTION_ARG_FILENAME, &conform->file,
         "A file that describes the consumer, in place of COMMAND", "FILE"},
        {"suite", 0, 0, G_OPTION_ARG_FILENAME, &conform->suite,
         "Scenarios to run in place of the bundled ones", "PATH"},
        {"start-timeout", 0, 0, G_OPTION_ARG_STRING, &conform->start_timeout,
         "How long it may take to subscribe (1m)", "TIME"},
        {"within", 0, 0, G_OPTION_ARG_STRING, &conform->within,
         "How long it may take to hand on events or to recover (1h in virtual time, else 1m)", "TIME"},
        {"clock", 0, 0, G_OPTION_ARG_STRING, &conform->clock,
         "virtual (the default) skips the time in which it is idle; real does not", "NAME"},
        {"attach", 0, 0, G_OPTION_ARG_NONE, &conform->attach,
         "Start nothing: print what to configure, and wait for the consumer"},
        LISTEN_OPTIONS(conform->listen),
        {0},
    };
    g_autofree GOptionEntry *entries = suite_option_entries(&conform->options, own);
    if (!command_parse(&usage, entries, argc, argv, error))
        return false;
    bool has_command = *argc > 1;
    bool has_other_consumer = conform->file || conform->attach;
    if (has_command == has_other_consumer)
        return fail(error, FAIL_INPUT,
                    "give either a command after `--`, or --consumer FILE or --attach\nexample: %s",
                    usage.example);
    if (!conform->attach && conform->listen.port != LISTEN_DEFAULT_PORT && conform->listen.port != 0)
        return fail(error, FAIL_INPUT, "--port needs --attach; otherwise each scenario gets free ports");
    if (!conform->attach)
        conform->listen.port = 0;
    return true;
}

static bool parse_duration(const char *option, const char *text, int64_t *ms, GError **error)
{
    return !text || instant_parse_duration(text, ms) ||
           fail(error, FAIL_INPUT, "%s needs a duration such as 30s, not \"%s\"", option, text);
}

static bool describe_consumer(struct conform *conform, char **command, GError **error)
{
    struct consumer *consumer = conform->consumer =
        consumer_new(conform->file, command, conform->attach, error);
    if (!consumer || !standard_parse(conform->standard, &consumer->standard, error))
        return false;
    if (conform->features && !consumer_set_features(consumer, conform->features, error))
        return false;
    if (!parse_duration("--start-timeout", conform->start_timeout, &consumer->start_timeout_ms, error) ||
        !parse_duration("--within", conform->within, &consumer->within_ms, error))
        return false;
    if (consumer->features == 0 && consumer->standard == STANDARD_SKYVVA && !consumer_channel(consumer))
        consumer->features = (1U << FEATURE_NIGHTLY) - 1;
    consumer->within_is_given |= conform->within != NULL;
    consumer->slow = conform->options.slow;
    conform->options.jobs = consumer_setup_jobs(consumer, conform->options.jobs);
    return consumer_choose_clock(consumer, conform->clock, error);
}

/* Loads the suite as it is for the consumer. `first` is set to a scenario that can judge it. */
static GPtrArray *load_suite(const struct conform *conform, const struct scenario **first, GError **error)
{
    struct consumer *consumer = conform->consumer;
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    if (!(conform->suite ? scenario_load(scenarios, conform->suite, error)
                         : scenario_load_bundled(scenarios, BUNDLED_SUITE, error)))
        return NULL;
    *first = NULL;
    g_hash_table_remove_all(consumer->skips);
    for (unsigned i = 0; i < scenarios->len; i++) {
        if (!consumer_adapt(consumer, scenarios->pdata[i], i + 1, error))
            return NULL;
        if (!*first && !g_hash_table_contains(consumer->skips, scenarios->pdata[i]))
            *first = scenarios->pdata[i];
    }
    if (!*first) {
        fail(error, FAIL_INPUT, "no scenario can judge a consumer with these features under %s",
             standard_names[consumer->standard]);
        return NULL;
    }
    return g_steal_pointer(&scenarios);
}

static bool try_consumer(struct conform *conform, GError **error)
{
    struct consumer *consumer = conform->consumer;
    const struct scenario *first;
    enum feature transport;
    unsigned features = consumer->features;
    consumer->features = features ? features : 1U << FEATURE_PUBSUB;
    g_autoptr(GPtrArray) scenarios = load_suite(conform, &first, error);
    consumer->features = features;
    if (!scenarios || !(conform->world = world_new(&conform->world_options, first->org, error)))
        return false;
    loop_quit_on_signals(conform->world->loop);
    if (!consumer_check_fields(consumer, conform->world->org->meta, error) ||
        !consumer_try(consumer, first, conform->world, &transport, error))
        return false;
    consumer->features = features ? features : 1U << transport;
    if (!consumer->attached)
        g_clear_pointer(&conform->world, world_free);
    return true;
}

/* Those of the standard that the suite has a scenario for. */
static json_t *pick_requirements(const struct consumer *consumer, const GPtrArray *scenarios)
{
    json_t *picked = json_array(), *requirement;
    size_t index;
    json_array_foreach (consumer->requirements, index, requirement) {
        bool covered = false;
        for (unsigned i = 0; i < scenarios->len; i++)
            covered |= scenario_lists(scenarios->pdata[i], "covers", json_text_or(requirement, "id", ""));
        if (covered && requirement_has_standard(requirement, standard_names[consumer->standard]))
            json_array_append(picked, requirement);
    }
    return picked;
}

/* The options that can change a verdict. */
static char *rerun_head(const struct conform *conform)
{
    GString *command = g_string_new(conform->attach ? "orgsim conform --attach" : "orgsim conform");
    append_option(command, "--consumer", conform->file);
    append_option(command, "--standard", conform->standard);
    append_option(command, "--features", conform->features);
    append_option(command, "--suite", conform->suite);
    append_option(command, "--start-timeout", conform->start_timeout);
    append_option(command, "--within", conform->within);
    append_option(command, "--clock", conform->clock);
    if (strcmp(conform->listen.bind, WORLD_LOOPBACK) != 0)
        append_option(command, "--bind", conform->listen.bind);
    append_option(command, "--hostname", conform->listen.hostname);
    if (conform->attach && conform->listen.port != LISTEN_DEFAULT_PORT)
        g_string_append_printf(command, " --port %d", conform->listen.port);
    if (conform->options.seed)
        g_string_append_printf(command, " --seed %" G_GINT64_FORMAT, conform->options.seed);
    if (conform->options.slow)
        append_word(command, "--slow");
    return g_string_free(command, false);
}

static char *rerun_tail(char **words)
{
    GString *command = g_string_new(NULL);
    append_command(command, words);
    return g_string_free(command, false);
}

static int run_suite(const struct conform *conform, GPtrArray *scenarios, char **command)
{
    g_autofree char *head = rerun_head(conform), *tail = rerun_tail(command);
    const struct consumer *consumer = conform->consumer;
    g_autoptr(json_t) requirements = pick_requirements(consumer, scenarios);
    g_autoptr(json_t) about = json_pack("{ss ss s[]}", "standard", standard_names[consumer->standard],
                                        "clock", clock_names[consumer->clock], "features");
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        if (consumer->features & 1U << feature)
            json_array_append_new(json_object_get(about, "features"), json_string(feature_names[feature]));
    if (node_get(consumer->file, "handsOn"))
        json_object_set_new(about, "handsOn", node_to_json(node_get(consumer->file, "handsOn")));
    return suite_run(&(struct suite){
        .options = &conform->options,
        .runner = {.subject = &consumer_subject,
                   .config = consumer,
                   .world = conform->world_options,
                   .shared_world = conform->world},
        .scenarios = scenarios,
        .requirements = requirements,
        .about = about,
        .rerun_head = head,
        .rerun_tail = tail,
    });
}

int command_conform(int argc, char **argv)
{
    struct conform conform = {.listen = LISTEN_DEFAULTS};
    const struct scenario *first;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) scenarios = NULL;
    if (parse(&conform, &argc, &argv, &error) && describe_consumer(&conform, argv + 1, &error) &&
        consumer_setup_worlds(conform.consumer, &conform.listen, &conform.world_options, &error) &&
        try_consumer(&conform, &error))
        scenarios = load_suite(&conform, &first, &error);
    int status = scenarios ? run_suite(&conform, scenarios, argv + 1) : command_fail(error);
    conform_clear(&conform);
    return status;
}
