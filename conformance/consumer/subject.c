/* Starts, supervises and stops a consumer for one scenario. It is known to be up only by what the org
 * journals. */
#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/consumer/adapt.h"
#include "conformance/consumer/outsider.h"
#include "wire/entry.h"

#include <stdio.h>

#define START_TIMEOUT_MS MINUTES(1)
#define ATTACH_TIMEOUT_MS MINUTES(10)
#define STOP_GRACE_MS SECONDS(5)
#define COMMAND_TIMEOUT_MS MINUTES(1)

/* The pause before a restart doubles with each exit, until the consumer hands on an event. Virtual time
 * has outages of hours, and lets it grow to minutes as real supervisors do. */
enum { FIRST_PAUSE_MS = 100, PAUSE_DOUBLINGS = 7, VIRTUAL_PAUSE_DOUBLINGS = 12 };

enum { DELAY_READ_MS = 200 };

/* After the last step, how long the consumer is watched for what it should not do. */
enum { AFTERGLOW_MS = 100 };

/* Where the records that a querying consumer must read are published. */
#define QUERIED_TOPIC "/data/ChangeEvents"

static const char *variable(const struct outsider *outsider, const char *name)
{
    return json_string_value(json_object_get(outsider->variables, name));
}

static struct process *start_command(struct outsider *outsider, const char *key, GError **error)
{
    struct process_plan plan = {.on_line = transcript_add,
                                .data = &outsider->transcript,
                                .traced = g_str_equal(key, "command") &&
                                          loop_skips_idle_time(outsider->world->loop),
                                .wary = outsider->subject.attempt > 0 && !crash_is_in(outsider->scenario),
                                .may_leave_daemons = g_str_has_suffix(key, "Sink")};
    return variables_start(outsider->consumer, outsider->variables, key, outsider->world->loop, plan, error);
}

static bool has_ended(void *process)
{
    return process_ended(process);
}

static bool run_command(struct outsider *outsider, const char *key, GError **error)
{
    if (node_count(node_get(outsider->consumer->file, key)) == 0)
        return true;
    struct process *process = start_command(outsider, key, error);
    bool ran =
        process && loop_wait_until(outsider->world->loop, COMMAND_TIMEOUT_MS, has_ended, process, error);
    bool succeeded = ran && process_ended(process) && process_succeeded(process);
    g_autofree char *ending =
        ran && process_ended(process) ? process_ending(process) : g_strdup("did not end");
    process_free(process);
    return succeeded || (ran && fail(error, FAIL_HARNESS, "the `%s` command %s\n%s", key, ending,
                                     outsider->transcript.text->str));
}

bool outsider_set_sink(struct outsider *outsider, bool broken, GError **error)
{
    if (outsider->sink_broken == broken)
        return true;
    outsider->sink_broken = broken;
    outsider->sink_tried = false;
    jw_put_string(journal_begin(outsider->world->journal, ENTRY_SINK), "state", broken ? "broken" : "mended");
    journal_end(outsider->world->journal);
    return run_command(outsider, broken ? "breakSink" : "mendSink", error);
}

struct activity outsider_activity(const struct outsider *outsider)
{
    return outsider->process ? process_activity(outsider->process) : (struct activity){0};
}

static int64_t unskipped_ms(const struct outsider *outsider)
{
    return loop_elapsed_ms(outsider->world->loop) - loop_skipped_ms(outsider->world->loop);
}

int64_t outsider_delay_ms(struct outsider *outsider)
{
    struct delay *delay = &outsider->delay;
    int64_t more_us = MAX(0, outsider_activity(outsider).delayed_us - delay->counted_us);
    delay->counted_us += more_us;
    delay->total_us += more_us;
    delay->read_ms = unskipped_ms(outsider);
    return delay->total_us / 1000;
}

void outsider_drop_process(struct outsider *outsider)
{
    outsider_delay_ms(outsider);
    outsider->delay.counted_us = 0;
    if (outsider->process && loop_skips_idle_time(outsider->world->loop)) {
        outsider->traced.owner_connections += process_notes(outsider->process)->owner_connections;
        outsider->traced.outside_connections += process_notes(outsider->process)->outside_connections;
    }
    g_clear_pointer(&outsider->process, process_free);
}

static void outsider_close(struct subject *subject)
{
    struct outsider *outsider = (struct outsider *)subject;
    timer_stop(&outsider->deadline);
    timer_stop(&outsider->supervisor.pause);
    timer_stop(&outsider->pace.timer);
    g_free(outsider->crashed_before);
    g_clear_error(&outsider->failure);
    observer_free(outsider->observer);
    process_free(outsider->process);
    transcript_clear(&outsider->transcript);
    json_decref(outsider->variables);
    g_free(outsider->elsewhere);
    g_free(outsider->last_seen);
    json_decref(outsider->fields);
    if (outsider->losses)
        g_string_free(outsider->losses, true);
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
    *outsider = (struct outsider){.subject.type = &consumer_subject,
                                  .consumer = consumer,
                                  .scenario = scenario,
                                  .world = world,
                                  .variables = variables};
    outsider->read_seq = journal_first(world->journal) - 1;
    loop_skip_idle_time(world->loop, consumer->clock == CONSUMER_CLOCK_VIRTUAL);
    transcript_init(&outsider->transcript, world->journal, variables);
    if (consumer->trial_failure)
        return &outsider->subject;
    if (!run_command(outsider, "reset", error)) {
        outsider_close(&outsider->subject);
        return NULL;
    }
    outsider->losses = g_string_new(NULL);
    if (consumer_is_observed(consumer))
        outsider->observer =
            observer_new(consumer, variables, world, &outsider->transcript, adapt_reads_lines(scenario));
    return &outsider->subject;
}

/* The time that the consumer has spent waiting for a processor does not count against it. */
static void on_deadline(void *data)
{
    struct outsider *outsider = data;
    int64_t delay_ms = outsider_delay_ms(outsider) - outsider->excused_ms;
    int64_t more_ms = patience_more_ms(&outsider->patience, outsider->allowed_ms);
    outsider->allowed_ms += more_ms;
    outsider->excused_ms += MAX(delay_ms, 0);
    if (delay_ms > 0 || more_ms > 0)
        timer_start(outsider->world->loop, &outsider->deadline, MAX(delay_ms, 0) + more_ms, on_deadline,
                    outsider);
}

static void enter(struct outsider *outsider, enum phase phase, int64_t deadline_ms)
{
    outsider->phase = phase;
    outsider->allowed_ms = deadline_ms;
    outsider->patience = patience_begin(outsider->world->loop, phase == PHASE_STARTING && outsider->refusal
                                                                   ? consumer_patience_ms(outsider->consumer)
                                                                   : 0);
    outsider->excused_ms = outsider_delay_ms(outsider);
    timer_start(outsider->world->loop, &outsider->deadline, deadline_ms, on_deadline, outsider);
}

/* `ending` is NULL unless the consumer has ended by itself. */
static void end_process(struct outsider *outsider, bool killed, const char *ending)
{
    outsider_drop_process(outsider);
    GString *entry = journal_begin(outsider->world->journal, ENTRY_STOPPED);
    jw_put_string(entry, "channel", CHECKER_UNNAMED_CHANNEL);
    jw_put_boolean(entry, "killed", killed);
    jw_put_optional(entry, "ending", ending);
    journal_end(outsider->world->journal);
}

static void go_down(struct outsider *outsider, bool killed)
{
    timer_stop(&outsider->supervisor.pause);
    if (outsider->process)
        end_process(outsider, killed, NULL);
    outsider->phase = PHASE_DOWN;
}

static void launch(struct outsider *outsider)
{
    GString *entry = journal_begin(outsider->world->journal, ENTRY_STARTED);
    jw_put_string(entry, "channel", CHECKER_UNNAMED_CHANNEL);
    jw_put_boolean(entry, "outside", true);
    jw_put_boolean(entry, "observed", outsider->observer != NULL);
    jw_put_optional(entry, "owes", variable(outsider, "query") ? QUERIED_TOPIC : NULL);
    journal_end(outsider->world->journal);
    outsider->supervisor.started_seq = journal_last(outsider->world->journal);
    if (!outsider->consumer->attached)
        outsider->process = start_command(outsider, "command", &outsider->failure);
}

static void on_pause_over(void *data)
{
    struct outsider *outsider = data;
    outsider->supervisor.restarts++;
    if (outsider->failure)
        return;
    clock_note_restart(outsider);
    launch(outsider);
    /* A start has its time anew, unless only the time ends its exits. */
    if (outsider->phase == PHASE_STARTING && outsider->supervisor.crashes > 0)
        enter(outsider, PHASE_STARTING, outsider->allowed_ms);
}

static bool has_journalled(const struct outsider *outsider, const char *kind)
{
    return journal_has(outsider->world->journal, kind, outsider->supervisor.started_seq);
}

static bool has_handed_on(const struct outsider *outsider)
{
    const struct journal *journal = outsider->world->journal;
    for (int64_t seq = journal_last(journal); seq > outsider->supervisor.started_seq; seq--) {
        bool is_call = g_strcmp0(journal_kind(journal, seq), ENTRY_CALL) == 0;
        g_autoptr(json_t) call = is_call ? journal_parse(journal, seq) : NULL;
        if (json_integer_value(json_object_get(call, "status")) / 100 == 2)
            return true;
    }
    return has_journalled(outsider, ENTRY_OBSERVED);
}

/* Exiting is a sound answer to trouble, so only exits that nothing explains make a crash loop. */
static void supervise(struct outsider *outsider)
{
    struct supervisor *supervisor = &outsider->supervisor;
    g_autofree char *ending = process_ending(outsider->process);
    bool handed_on = has_handed_on(outsider);
    bool provoked = has_journalled(outsider, ENTRY_FAULT) || outsider->sink_broken;
    unsigned doublings =
        loop_skips_idle_time(outsider->world->loop) ? VIRTUAL_PAUSE_DOUBLINGS : PAUSE_DOUBLINGS;
    end_process(outsider, false, ending);
    if (handed_on)
        supervisor->exits = supervisor->crashes = 0;
    supervisor->crashes += !provoked;
    if (outsider->consumer->restarts == 0)
        fail(&outsider->failure, FAIL_CHECK, "The consumer %s.", ending);
    else if (supervisor->crashes > outsider->consumer->restarts)
        fail(&outsider->failure, FAIL_CHECK,
             "The consumer is in a crash loop: it ended %u times without handing on an event in between. The "
             "last time, it %s.",
             supervisor->crashes, ending);
    else
        timer_start(outsider->world->loop, &supervisor->pause,
                    FIRST_PAUSE_MS << MIN(supervisor->exits, doublings), on_pause_over, outsider);
    supervisor->gave_up = !timer_running(&supervisor->pause);
    supervisor->exits++;
}

static bool outsider_healthy(struct subject *subject, GError **error);

static bool start(struct outsider *outsider, GError **error)
{
    const struct consumer *consumer = outsider->consumer;
    int64_t default_ms = consumer->attached ? ATTACH_TIMEOUT_MS : START_TIMEOUT_MS;
    if (consumer->trial_failure) {
        g_string_assign(outsider->transcript.text, consumer->trial_output);
        fail(&outsider->failure, FAIL_CHECK, "%s", consumer->trial_failure);
        return outsider_healthy(&outsider->subject, error);
    }
    g_clear_pointer(&outsider->refusal, g_free);
    if (!consumer->attached)
        outsider->read_seq = journal_last(outsider->world->journal);
    enter(outsider, PHASE_STARTING, consumer->start_timeout_ms ? consumer->start_timeout_ms : default_ms);
    launch(outsider);
    return !outsider->failure || outsider_healthy(&outsider->subject, error);
}

static bool outsider_command(struct subject *subject, enum subject_command command, const struct node *args,
                             GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    if (command == SUBJECT_START)
        return outsider->phase != PHASE_DOWN || start(outsider, error);
    if (outsider->process && command == SUBJECT_STOP) {
        process_terminate(outsider->process);
        enter(outsider, PHASE_STOPPING, STOP_GRACE_MS);
    } else if (command == SUBJECT_KILL || command == SUBJECT_STOP) {
        go_down(outsider, true);
    }
    return true;
}

static bool is_its_subscription(struct outsider *outsider, const json_t *entry)
{
    const char *topic = json_text_or(entry, "topic", "");
    const char *managed = variable(outsider, "managedSubscription");
    outsider->transport =
        strcmp(json_text_or(entry, "transport", ""), "cometd") == 0 ? FEATURE_COMETD : FEATURE_PUBSUB;
    const char *other =
        feature_names[outsider->transport == FEATURE_COMETD ? FEATURE_PUBSUB : FEATURE_COMETD];
    bool misled = outsider->consumer->features != 0 && scenario_lists(outsider->scenario, "features", other);
    if (!misled && g_strcmp0(topic, variable(outsider, "channel")) == 0 &&
        (!managed || strcmp(json_text_or(entry, "managed", ""), managed) == 0))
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
                                        json_text_or(entry, "point", ""), json_text_or(entry, "text", ""));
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
        return strcmp(json_text_or(entry, "point", ""), "rest.query") == 0;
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

static void fail_to_start(struct outsider *outsider)
{
    const char *managed = variable(outsider, "managedSubscription");
    g_autofree char *timeout = instant_format_duration(outsider->allowed_ms);
    g_autofree char *task =
        variable(outsider, "query")
            ? g_strdup("run a query")
            : g_strconcat("subscribe to ", managed ? managed : variable(outsider, "channel"), NULL);
    g_autofree char *last_seen = verdict_last_seen(outsider);
    fail(&outsider->failure, FAIL_CHECK, "Time ran out: the consumer did not %s within %s%s%s.\n%s", task,
         timeout, outsider->refusal ? outsider->refusal : "", outsider->elsewhere ? outsider->elsewhere : "",
         last_seen);
}

static bool outsider_healthy(struct subject *subject, GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    outsider_busy(subject);
    if (unskipped_ms(outsider) - outsider->delay.read_ms >= DELAY_READ_MS)
        outsider_delay_ms(outsider);
    if (outsider->observer)
        observer_heed_journal(outsider->observer);
    bool has_exited =
        outsider->process && outsider->phase != PHASE_STOPPING && process_ended(outsider->process);
    if (has_exited && crash_has_struck(outsider))
        go_down(outsider, true);
    else if (!outsider->failure && has_exited)
        supervise(outsider);
    if (!outsider->failure && outsider->phase == PHASE_STARTING && !timer_running(&outsider->deadline))
        fail_to_start(outsider);
    if (outsider->failure)
        g_propagate_error(error, g_error_copy(outsider->failure));
    return !outsider->failure;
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

bool outsider_observe(struct outsider *outsider, GError **error)
{
    if (!outsider->observer)
        return true;
    observer_stir(outsider->observer);
    /* The round under way may have begun too early. */
    struct awaited_round awaited = {outsider->observer, observer_rounds(outsider->observer) + 2};
    return loop_wait_until(outsider->world->loop, outsider->consumer->within_ms, has_looked_again, &awaited,
                           error);
}

static bool outsider_finish(struct subject *subject, GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    /* The verdict on a failed step must rest on the journal as it was then. */
    bool has_failed = outsider->last_seen != NULL;
    if (has_failed) {
        timer_stop(&outsider->supervisor.pause);
        outsider_drop_process(outsider);
    }
    if (!outsider_set_sink(outsider, false, error))
        return false;
    if (has_failed || outsider->phase != PHASE_UP || outsider->failure)
        return true;
    return loop_wait(outsider->world->loop, AFTERGLOW_MS, error) && drive_rest(outsider, error) &&
           outsider_observe(outsider, error) && outsider_healthy(subject, error);
}

static char *outsider_skip(const void *config, const struct scenario *scenario)
{
    return g_strdup(g_hash_table_lookup(((const struct consumer *)config)->skips, scenario));
}

const struct subject_type consumer_subject = {
    .name = "consumer",
    .patience_ms = DAYS(400), /* it keeps its own deadlines */
    .skip = outsider_skip,
    .open = outsider_open,
    .command = outsider_command,
    .perform = drive_step,
    .busy = outsider_busy,
    .healthy = outsider_healthy,
    .finish = outsider_finish,
    .judge = verdict_give,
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

/* What the tracer has seen of a trial start. */
enum trial_sighting { SEEN_AT_THE_ORG, SEEN_IDLE, SEEN_ELSEWHERE_OR_EXITING };

static bool try_once(struct consumer *consumer, const struct scenario *scenario, struct world *world,
                     enum feature *transport, enum trial_sighting *seen, GError **error)
{
    struct subject *subject = outsider_open(consumer, scenario, world, error);
    struct outsider *outsider = (struct outsider *)subject;
    g_autoptr(GError) failure = NULL;
    if (!subject)
        return false;
    if (consumer->attached)
        instruct(outsider);
    bool tried = start(outsider, error) && loop_wait_until(world->loop, consumer_subject.patience_ms,
                                                           has_started_or_failed, subject, error);
    if (tried && !outsider_healthy(subject, &failure)) {
        outsider_drop_process(outsider);
        consumer->trial_failure = g_strdup(failure->message);
        consumer->trial_output = g_strdup(outsider->transcript.text->str);
    }
    *transport = outsider->transport;
    outsider_drop_process(outsider);
    bool has_tried = outsider->traced.outside_connections > 0 || outsider->supervisor.crashes > 0;
    *seen = outsider->traced.owner_connections > 0 ? SEEN_AT_THE_ORG
            : has_tried                            ? SEEN_ELSEWHERE_OR_EXITING
                                                   : SEEN_IDLE;
    outsider_close(subject);
    return tried;
}

bool consumer_try(struct consumer *consumer, const struct scenario *scenario, struct world *world,
                  enum feature *transport, GError **error)
{
    enum trial_sighting seen;
    if (!try_once(consumer, scenario, world, transport, &seen, error))
        return false;
    if (seen == SEEN_AT_THE_ORG || consumer->clock == CONSUMER_CLOCK_REAL)
        return true;
    if (!consumer->trial_failure)
        return consumer_leave_virtual_time(
            consumer,
            "the consumer reaches the org from outside its command's processes, as from a container", error);
    if (seen == SEEN_IDLE || consumer->features & 1U << FEATURE_NIGHTLY)
        return true;

    /* It may have had somebody else start it, and so been given no time at all; or it may not bear tracing.
     */
    g_clear_pointer(&consumer->trial_failure, g_free);
    g_clear_pointer(&consumer->trial_output, g_free);
    loop_advance(world->loop, -loop_skipped_ms(world->loop));
    consumer->clock = CONSUMER_CLOCK_REAL;
    if (!try_once(consumer, scenario, world, transport, &seen, error))
        return false;
    return consumer->trial_failure ||
           consumer_leave_virtual_time(consumer, "the consumer did not reach the org in virtual time", error);
}
