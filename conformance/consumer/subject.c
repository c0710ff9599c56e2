/* Starts, stops and watches a consumer for one scenario. It is known to be up only by what the org journals.
 */
#include "base/instant.h"

#include "conformance/consumer/observer.h"
#include "conformance/consumer/verdict.h"
#include "wire/entry.h"

#include <stdio.h>

/* The trial start is short, so that a consumer that hangs fails soon. One that has passed it is given longer,
 * since it then shares the machine with other copies of itself. */
#define TRIAL_TIMEOUT_MS SECONDS(10)
#define START_TIMEOUT_MS SECONDS(40)
#define ATTACH_TIMEOUT_MS MINUTES(10)

#define STOP_GRACE_MS SECONDS(5)
#define RESET_TIMEOUT_MS MINUTES(1)

/* After the last step, how long the consumer is watched for what it should not do. */
enum { AFTERGLOW_MS = 100 };

/* Where the records that a querying consumer must read are published. */
#define QUERIED_TOPIC "/data/ChangeEvents"

enum phase { PHASE_DOWN, PHASE_STARTING, PHASE_UP, PHASE_STOPPING };

struct outsider {
    struct subject subject;
    const struct consumer *consumer;
    const struct scenario *scenario;
    struct world *world;
    json_t *variables;
    struct transcript transcript;
    struct process *process;   /* NULL while it is down, and if it is attached */
    struct observer *observer; /* or NULL */
    enum phase phase;
    struct timer deadline; /* of a start or a stop; it has passed once it no longer runs */
    int64_t allowed_ms;    /* what that was set to */
    int64_t read_seq;
    char *elsewhere; /* tells of a subscription that it was not asked for; or NULL */
    char *refusal;   /* tells of the org's first refusal during this start; or NULL */
    enum feature transport;
};

static const char *variable(const struct outsider *outsider, const char *name)
{
    return json_string_value(json_object_get(outsider->variables, name));
}

static struct process *start_command(struct outsider *outsider, const char *key, GError **error)
{
    struct process_plan plan = {.on_line = transcript_add, .data = &outsider->transcript};
    return variables_start(outsider->consumer, outsider->variables, key, outsider->world->loop, plan, error);
}

static bool has_ended(void *process)
{
    return process_ended(process);
}

static bool reset(struct outsider *outsider, GError **error)
{
    if (node_count(node_get(outsider->consumer->file, "reset")) == 0)
        return true;
    struct process *process = start_command(outsider, "reset", error);
    bool ran = process && loop_wait_until(outsider->world->loop, RESET_TIMEOUT_MS, has_ended, process, error);
    bool succeeded = ran && process_ended(process) && process_succeeded(process);
    g_autofree char *ending =
        ran && process_ended(process) ? process_ending(process) : g_strdup("did not end");
    process_free(process);
    return succeeded || (ran && fail(error, FAIL_HARNESS, "the `reset` command %s\n%s", ending,
                                     outsider->transcript.text->str));
}

static void outsider_close(struct subject *subject)
{
    struct outsider *outsider = (struct outsider *)subject;
    timer_stop(&outsider->deadline);
    observer_free(outsider->observer);
    process_free(outsider->process);
    transcript_clear(&outsider->transcript);
    json_decref(outsider->variables);
    g_free(outsider->elsewhere);
    g_free(outsider->refusal);
    g_free(outsider);
}

static struct subject *outsider_open(const void *config, const struct scenario *scenario, struct world *world,
                                     GError **error)
{
    const struct consumer *consumer = config;
    json_t *variables = variables_prepare(consumer, scenario, world, error);
    if (!variables)
        return NULL;
    struct outsider *outsider = g_new(struct outsider, 1);
    *outsider = (struct outsider){{&consumer_subject}, consumer, scenario, world, variables};
    outsider->read_seq = journal_first(world->journal) - 1;
    transcript_init(&outsider->transcript, world->journal, variables);
    if (consumer->trial_failure)
        return &outsider->subject;
    if (!reset(outsider, error)) {
        outsider_close(&outsider->subject);
        return NULL;
    }
    if (node_count(node_get(consumer->file, "observe")) > 0)
        outsider->observer = observer_new(consumer, variables, world, &outsider->transcript);
    return &outsider->subject;
}

/* Its only job is to wake the loop. */
static void on_deadline(void *data)
{
}

static void enter(struct outsider *outsider, enum phase phase, int64_t deadline_ms)
{
    outsider->phase = phase;
    outsider->allowed_ms = deadline_ms;
    timer_start(outsider->world->loop, &outsider->deadline, deadline_ms, on_deadline, NULL);
}

static void go_down(struct outsider *outsider, bool killed)
{
    g_clear_pointer(&outsider->process, process_free);
    outsider->phase = PHASE_DOWN;
    GString *entry = journal_begin(outsider->world->journal, ENTRY_STOPPED);
    jw_put_string(entry, "channel", CHECKER_UNNAMED_CHANNEL);
    jw_put_boolean(entry, "killed", killed);
    journal_end(outsider->world->journal);
}

static bool start(struct outsider *outsider, int64_t default_ms, GError **error)
{
    const struct consumer *consumer = outsider->consumer;
    if (consumer->trial_failure) {
        g_string_assign(outsider->transcript.text, consumer->trial_output);
        return fail(error, FAIL_CHECK, "%s", consumer->trial_failure);
    }
    GString *entry = journal_begin(outsider->world->journal, ENTRY_STARTED);
    jw_put_string(entry, "channel", CHECKER_UNNAMED_CHANNEL);
    jw_put_boolean(entry, "outside", true);
    jw_put_boolean(entry, "observed", outsider->observer != NULL);
    jw_put_optional(entry, "owes", variable(outsider, "query") ? QUERIED_TOPIC : NULL);
    journal_end(outsider->world->journal);
    if (consumer->attached)
        default_ms = ATTACH_TIMEOUT_MS;
    enter(outsider, PHASE_STARTING, consumer->start_timeout_ms ? consumer->start_timeout_ms : default_ms);
    g_clear_pointer(&outsider->refusal, g_free);
    if (consumer->attached)
        return true;
    outsider->read_seq = journal_last(outsider->world->journal);
    outsider->process = start_command(outsider, "command", error);
    return outsider->process != NULL;
}

static bool outsider_command(struct subject *subject, enum subject_command command, const struct node *args,
                             GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    if (command == SUBJECT_START)
        return outsider->phase != PHASE_DOWN || start(outsider, START_TIMEOUT_MS, error);
    if (outsider->process && command == SUBJECT_KILL) {
        go_down(outsider, true);
    } else if (outsider->process && command == SUBJECT_STOP) {
        process_terminate(outsider->process);
        enter(outsider, PHASE_STOPPING, STOP_GRACE_MS);
    }
    return true;
}

static bool is_its_subscription(struct outsider *outsider, const json_t *entry)
{
    const char *topic = result_text(entry, "topic", "");
    const char *managed = variable(outsider, "managedSubscription");
    outsider->transport =
        strcmp(result_text(entry, "transport", ""), "cometd") == 0 ? FEATURE_COMETD : FEATURE_PUBSUB;
    const char *other =
        feature_names[outsider->transport == FEATURE_COMETD ? FEATURE_PUBSUB : FEATURE_COMETD];
    bool misled = outsider->consumer->features != 0 && scenario_lists(outsider->scenario, "features", other);
    if (!misled && g_strcmp0(topic, variable(outsider, "channel")) == 0 &&
        (!managed || strcmp(result_text(entry, "managed", ""), managed) == 0))
        return true;
    g_free(outsider->elsewhere);
    outsider->elsewhere =
        g_strdup_printf("; it subscribed to %s over %s instead", topic, feature_names[outsider->transport]);
    return false;
}

/* It is running, so what it needs now is the time to recover. One that is attached may be waiting for a
 * person. */
static void note_refusal(struct outsider *outsider, int64_t seq)
{
    if (outsider->refusal || outsider->consumer->attached)
        return;
    g_autoptr(json_t) entry = journal_parse(outsider->world->journal, seq);
    outsider->refusal = g_strdup_printf(" of being refused at %s with \"%s\"",
                                        result_text(entry, "point", ""), result_text(entry, "text", ""));
    enter(outsider, PHASE_STARTING, outsider->consumer->within_ms);
}

/* A start also ends when it meets a fault, for the scenario may have to heal that. A refusal that the
 * consumer brought on itself is its own to get over. */
static bool shows_it_up(struct outsider *outsider, int64_t seq)
{
    const char *kind = journal_kind(outsider->world->journal, seq);
    if (strcmp(kind, ENTRY_REFUSED) == 0)
        note_refusal(outsider, seq);
    if (strcmp(kind, ENTRY_FAULT) == 0)
        return true;
    if (strcmp(kind, variable(outsider, "query") ? ENTRY_REQUEST : ENTRY_SUBSCRIBED) != 0)
        return false;
    g_autoptr(json_t) entry = journal_parse(outsider->world->journal, seq);
    if (variable(outsider, "query"))
        return strcmp(result_text(entry, "point", ""), "rest.query") == 0;
    return is_its_subscription(outsider, entry);
}

static bool outsider_busy(struct subject *subject)
{
    struct outsider *outsider = (struct outsider *)subject;
    while (outsider->phase == PHASE_STARTING && outsider->read_seq < journal_last(outsider->world->journal))
        if (shows_it_up(outsider, ++outsider->read_seq))
            outsider->phase = PHASE_UP;
    if (outsider->phase == PHASE_STOPPING &&
        (process_gone(outsider->process) || !timer_running(&outsider->deadline)))
        go_down(outsider, !process_gone(outsider->process));
    return outsider->phase == PHASE_STARTING || outsider->phase == PHASE_STOPPING;
}

static bool fail_to_start(const struct outsider *outsider, GError **error)
{
    const char *managed = variable(outsider, "managedSubscription");
    g_autofree char *timeout = instant_format_duration(outsider->allowed_ms);
    g_autofree char *task =
        variable(outsider, "query")
            ? g_strdup("run a query")
            : g_strconcat("subscribe to ", managed ? managed : variable(outsider, "channel"), NULL);
    return fail(error, FAIL_CHECK, "the consumer did not %s within %s%s%s", task, timeout,
                outsider->refusal ? outsider->refusal : "", outsider->elsewhere ? outsider->elsewhere : "");
}

static bool outsider_healthy(struct subject *subject, GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    outsider_busy(subject);
    if (outsider->process && outsider->phase != PHASE_STOPPING && process_ended(outsider->process)) {
        g_autofree char *ending = process_ending(outsider->process);
        return fail(error, FAIL_CHECK, "the consumer %s", ending);
    }
    return outsider->phase != PHASE_STARTING || timer_running(&outsider->deadline) ||
           fail_to_start(outsider, error);
}

struct awaited_round {
    const struct observer *observer;
    unsigned round;
};

static bool has_looked_again(void *data)
{
    const struct awaited_round *awaited = data;
    return observer_rounds(awaited->observer) >= awaited->round;
}

static bool outsider_finish(struct subject *subject, GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    struct loop *loop = outsider->world->loop;
    if (outsider->phase != PHASE_UP)
        return true;
    if (!loop_wait(loop, AFTERGLOW_MS, error))
        return false;
    if (outsider->observer) {
        /* The round under way may have begun too early. */
        struct awaited_round awaited = {outsider->observer, observer_rounds(outsider->observer) + 2};
        if (!loop_wait_until(loop, outsider->consumer->within_ms, has_looked_again, &awaited, error))
            return false;
    }
    return outsider_healthy(subject, error);
}

static void outsider_judge(struct subject *subject, struct result *result)
{
    struct outsider *outsider = (struct outsider *)subject;
    g_clear_pointer(&outsider->process, process_free);
    if (outsider->observer && observer_failure(outsider->observer))
        g_string_append_printf(outsider->transcript.text, "The `observe` command %s.\n",
                               observer_failure(outsider->observer));
    if (outsider->transcript.text->len > 0)
        json_object_set_new(result->details, "output", json_string(outsider->transcript.text->str));
    verdict_give(outsider->consumer, result, loop_calendar_ms(outsider->world->loop));
}

static char *outsider_skip(const void *config, const struct scenario *scenario)
{
    return g_strdup(g_hash_table_lookup(((const struct consumer *)config)->skips, scenario));
}

const struct subject_type consumer_subject = {
    .name = "consumer",
    .patience_ms = DAYS(1), /* it keeps its own deadlines */
    .skip = outsider_skip,
    .open = outsider_open,
    .command = outsider_command,
    .busy = outsider_busy,
    .healthy = outsider_healthy,
    .finish = outsider_finish,
    .judge = outsider_judge,
    .close = outsider_close,
};

static bool has_started_or_failed(void *subject)
{
    return !outsider_healthy(subject, NULL) || !outsider_busy(subject);
}

static void instruct(const struct outsider *outsider)
{
    g_autoptr(GString) text = g_string_new("Configure the consumer with these values, and start it:\n");
    variables_write(outsider->variables, text);
    printf("%sWaiting for it to subscribe.\n", text->str);
    fflush(stdout);
}

bool consumer_try(struct consumer *consumer, const struct scenario *scenario, struct world *world,
                  enum feature *transport, GError **error)
{
    struct subject *subject = outsider_open(consumer, scenario, world, error);
    struct outsider *outsider = (struct outsider *)subject;
    g_autoptr(GError) failure = NULL;
    if (!subject)
        return false;
    if (consumer->attached)
        instruct(outsider);
    bool tried =
        start(outsider, TRIAL_TIMEOUT_MS, error) &&
        loop_wait_until(world->loop, consumer_subject.patience_ms, has_started_or_failed, subject, error);
    if (tried && !outsider_healthy(subject, &failure)) {
        g_clear_pointer(&outsider->process, process_free);
        consumer->trial_failure = g_strdup(failure->message);
        consumer->trial_output = g_strdup(outsider->transcript.text->str);
    }
    *transport = outsider->transport;
    outsider_close(subject);
    return tried;
}
